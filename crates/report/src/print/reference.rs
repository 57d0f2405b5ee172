//! The papers behind the methods, cited as BLAST+'s reports cite them.

pub const GAPPED: &str = "Stephen F. Altschul, Thomas L. Madden, Alejandro A. Sch&auml;ffer, \
    Jinghui Zhang, Zheng Zhang, Webb Miller, and David J. Lipman (1997), \"Gapped BLAST and \
    PSI-BLAST: a new generation of protein database search programs\", Nucleic Acids Res. \
    25:3389-3402.";

pub const GREEDY: &str = "Zheng Zhang, Scott Schwartz, Lukas Wagner, and Webb Miller (2000), \
    \"A greedy algorithm for aligning DNA sequences\", J Comput Biol 2000; 7(1-2):203-14.";

pub const COMPOSITION: &str = "Alejandro A. Sch&auml;ffer, L. Aravind, Thomas L. Madden, Sergei \
    Shavirin, John L. Spouge, Yuri I. Wolf, Eugene V. Koonin, and Stephen F. Altschul (2001), \
    \"Improving the accuracy of PSI-BLAST protein database searches with composition-based \
    statistics and other refinements\", Nucleic Acids Res. 29:2994-3005.";

pub const ADJUSTMENT: &str = "Stephen F. Altschul, John C. Wootton, E. Michael Gertz, Richa \
    Agarwala, Aleksandr Morgulis, Alejandro A. Schaffer, and Yi-Kuo Yu (2005) \"Protein database \
    searches using compositionally adjusted substitution matrices\", FEBS J. 272:5101-5109.";

pub const DELTA: &str = "Grzegorz M. Boratyn, Alejandro A. Schaffer, Richa Agarwala, Stephen F. \
    Altschul, David J. Lipman and Thomas L. Madden (2012) \"Domain enhanced lookup time \
    accelerated BLAST\", Biology Direct 7:12.";

pub const PATTERNS: &str = "Zheng Zhang, Alejandro A. Sch&auml;ffer, Webb Miller, Thomas L. \
    Madden, David J. Lipman, Eugene V. Koonin, and Stephen F. Altschul (1998), \"Protein sequence \
    similarity searches using patterns as seeds\", Nucleic Acids Res. 26:3986-3990.";
