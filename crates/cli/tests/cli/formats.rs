//! What the formats do that BLAST+'s do not, or that the bundled example does not show.

use crate::recorded::with_databases;
use crate::sandbox::{Outcome, Sandbox};
use serde_json::Value;

const PROTEIN: &str = "MTHPVTLLDGQALAYDIEKDLKNKIQIITAQTHKRPKLAVILVGKDPASITYVNMKIKACERVGMDFDLK";
const SEARCH: &str = "blastp -query examples/protein_queries.fa -db proteins -evalue 1e-50";

/// A query and a database of one protein, with these titles.
fn titled(query: &str, subject: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("q.fa", format!(">{query}\n{}\n", &PROTEIN[..56]));
    sandbox.write("s.fa", format!(">{subject}\n{PROTEIN}\n"));
    sandbox.output(&format!("makeblastdb -in s.fa -dbtype prot -out s {flags}"));
    sandbox
}

#[test]
fn titles_stay_text() {
    let title = "=1+1 </script><b>é</b> & \"a, b\"";
    let sandbox = titled(title, title, "");
    let report = |flags: &str| sandbox.output(&format!("blastp -query q.fa -db s {flags}"));
    assert_eq!(
        report("-outfmt '20 qseqid stitle length scovs scovhsp'"),
        "qseqid,stitle,length,scovs,scovhsp\n'=1+1,\"'=1+1 </script><b>é</b> & \"\"a, b\"\"\",56,80,80\n"
    );
    let escaped = "=1+1 &lt;/script&gt;&lt;b&gt;é&lt;/b&gt; &amp; &quot;a, b&quot;";
    assert!(report("-outfmt 5").contains(&format!("<Hit_def>{escaped}</Hit_def>")));
    assert!(report("-outfmt 16").contains(&format!("<title>{escaped}</title>")));
    let json: Value = serde_json::from_str(&report("-outfmt 15")).unwrap();
    let search = &json["BlastOutput2"][0]["report"]["results"]["search"];
    assert_eq!(search["query_title"], title);
    assert_eq!(search["hits"][0]["description"][0]["title"], title);

    let page = report("-html");
    assert!(!page.contains("<b>é"));
    let (_, data) = page.split_once("class=\"query\">").unwrap();
    let query: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(query["title"], title);
}

#[test]
fn html_with_a_text_format_is_that_report_marked_up() {
    let sandbox = titled("q <i> & é", "a<b>\"c first <script>", "-parse_seqids");
    let report = |flags: &str| sandbox.output(&format!("blastp -query q.fa -db s {flags}"));
    for format in 0..=4 {
        let html = report(&format!("-outfmt {format} -html"));
        assert!(html.starts_with("<HTML>\n") && html.ends_with("</PRE>\n</BODY>\n</HTML>\n"));
        let (_, body) = html.split_once("<PRE>\n\n").unwrap();
        let mut pieces = body[..body.find("</PRE>").unwrap()].split('<');
        let mut text = String::from(pieces.next().unwrap());
        text.extend(pieces.map(|piece| piece.split_once('>').unwrap().1));
        let entities = [
            ("&lt;", "<"),
            ("&gt;", ">"),
            ("&quot;", "\""),
            ("&#233;", "é"),
        ];
        let text = entities
            .iter()
            .fold(text, |text, (from, to)| text.replace(from, to));
        assert_eq!(
            text.replace("&amp;", "&"),
            report(&format!("-outfmt {format}"))
        );
    }
    let html = report("-outfmt 0 -html");
    assert!(html.contains("\n<b>Query=</b> q &lt;i&gt; &amp; &#233;\n"));
    assert!(html.contains("  <a href=#a%3Cb%3E%22c>"));
    assert!(html.contains("\n>a&lt;b&gt;&quot;c<a name=a%3Cb%3E%22c></a> first &lt;script&gt;\n"));

    sandbox.output("link bin");
    let mut blastp = std::process::Command::new(sandbox.path("bin/blastp"));
    blastp.current_dir(sandbox.path(""));
    blastp.args("-query q.fa -db s -html".split(' '));
    assert_eq!(Outcome::of(&mut blastp).stdout, html);
}

#[test]
fn commas_and_line_breaks_between_fields_are_passed_over() {
    let sandbox = titled("q", "s", "");
    let search = "blastp -query q.fa -db s -outfmt";
    let row = sandbox.output(&format!("{search} '6 delim=, qseqid , sseqid\n ,, length'"));
    assert_eq!(row, "q,s,56\n");
    sandbox.fails(&format!("{search} '6 qseqid,sseqid'"), 1, "no field");
}

#[test]
fn shares_of_a_translated_sequence_are_not_a_third() {
    let sandbox = titled("q", "s", "");
    let codons = "ATGACCCATCCGGTTACCCTGCTGGATGGTCAGGCTCTGGCTTACGATATCGAAAAAGAT";
    sandbox.write("gene.fa", format!(">gene\nC{codons}{}\n", "N".repeat(19)));
    // The gene has 20 of its frame's 26 codons, and 60 of the 80 bases.
    let best = "-evalue 1e-5 -max_hsps 1";
    let fields = "-outfmt '6 qcovhsp qcovs scovhsp scovs'";
    let report = |search: &str, flags: &str| sandbox.output(&format!("{search} {best} {flags}"));
    assert_eq!(
        report("blastx -query gene.fa -db s", fields),
        "77\t75\t29\t29\n"
    );
    assert_eq!(
        report("tblastn -query s.fa -subject gene.fa", fields),
        "29\t29\t77\t75\n"
    );
    let list = report("tblastx -query gene.fa -subject gene.fa", "-sorthits 3");
    let line = list.lines().find(|line| line.starts_with("gene ")).unwrap();
    assert!(line.trim_end().ends_with(" 100%"), "{line}");
}

#[test]
fn sam_has_edit_distances_one_primary_line_and_distinct_names() {
    const LEFT: &str = "GATTCGCATGCCTAGGTTAACGCTATCGGACTTCAGAGCTTGCAATCCGT";
    const RIGHT: &str = "TGGCACTATAGCGGATCAAGTCCGTTAGCATTGACCGAGTACTTAGGCAC";
    let sandbox = Sandbox::new();
    sandbox.write("q.fa", format!(">read@1 title\n{LEFT}{RIGHT}\n"));
    let changed = format!("{}A{}{}", &LEFT[..20], &LEFT[21..30], &LEFT[31..]);
    sandbox.write(
        "s.fa",
        format!(">x\n{LEFT}\n>x\n{changed}\n>y\n{}\n", &RIGHT[5..]),
    );
    let lines = |flags: &str| -> Vec<String> {
        let search = "blastn -task blastn -query q.fa -subject s.fa -evalue 1e-8 -outfmt";
        let sam = sandbox.output(&format!("{search} {flags}"));
        let brief = |line: &str| {
            let fields: Vec<_> = line.split('\t').collect();
            [0, 1, 2, 3, 13].map(|index| fields[index]).join(" ")
        };
        sam.lines()
            .filter(|line| !line.starts_with('@'))
            .map(brief)
            .collect()
    };
    let by_query = [
        "read_1 0 x 1 NM:i:0",
        "read_1 2048 y 1 NM:i:0",
        "read_1 256 x#2 1 NM:i:2",
    ];
    assert_eq!(lines("'17 SR'"), by_query);
    let by_position = [
        "x 0 read@1 1 NM:i:0",
        "x#2 0 read@1 1 NM:i:2",
        "y 0 read@1 56 NM:i:0",
    ];
    assert_eq!(lines("17"), by_position);
}

#[test]
fn titles_keep_their_markers_and_stand_apart_from_ids() {
    let sandbox = titled("q", "s MULTISPECIES: enzyme", "-parse_seqids");
    let report = |flags: &str| sandbox.output(&format!("blastp -query q.fa {flags}"));
    for flags in ["-db s", "-db s -show_gis"] {
        assert!(report(flags).contains("\ns MULTISPECIES: enzyme   "));
    }
    let sandbox = titled("q", "MAG:bin1_7 enzyme", "");
    assert_eq!(
        sandbox.output("blastp -query q.fa -db s -outfmt '6 sseqid'"),
        "MAG:bin1_7\n"
    );
}

/// The expected lines are BLAST+'s.
#[test]
fn merged_entries_show_all_their_ids() {
    let merged = "gi|123|ref|NP_000509.1| first  one.\x01gi|124|gb|AAA12345.2| second";
    let sandbox = titled("q", merged, "-parse_seqids");
    let report = |flags: &str| sandbox.output(&format!("blastp -query q.fa -db s {flags}"));
    assert_eq!(
        report("-outfmt '6 sallseqid sallgi sallacc salltitles'"),
        "gi|123|ref|NP_000509.1|;gi|124|gb|AAA12345.2|\t123;124\tNP_000509;AAA12345\t\
         first  one.<>second\n"
    );
    assert!(report("").contains("\nNP_000509.1 first one   "));
    assert!(report("").contains(">NP_000509.1 first  one.\n AAA12345.2 second\nLength=70\n"));
    assert!(report("-show_gis").contains("\ngi|123|ref|NP_000509.1|  first one   "));
    assert!(report("-outfmt 5").contains("first  one. &gt;gi|124|gb|AAA12345.2| second<"));
}

#[test]
fn lower_case_in_a_subject_file_starts_no_alignment() {
    let sandbox = titled("q", "s", "");
    sandbox.write("lower.fa", format!(">s\n{}\n", PROTEIN.to_lowercase()));
    let search = "blastp -query q.fa -subject lower.fa -outfmt '6 length' -evalue 1e-5";
    assert_eq!(sandbox.output(search), "56\n");
    assert_eq!(sandbox.output(&format!("{search} -lcase_masking")), "");
}

#[test]
fn taxa_are_named_from_the_users_taxdb() {
    let sandbox = titled("q", "s", "-parse_seqids -taxid 9606");
    let search =
        "blastp -query q.fa -db s -outfmt '6 staxid sscinames scomname sblastname sskingdoms'";
    assert_eq!(sandbox.output(search), "9606\tN/A\tN/A\tN/A\tN/A\n");
    // A magic number, a count and four spare words; then each taxid with its offset.
    let index = [0x8739_u32, 1, 0, 0, 0, 0, 9606, 0].map(u32::to_be_bytes);
    sandbox.write("taxdb.bti", index.concat());
    sandbox.write("taxdb.btd", "Homo sapiens\thuman\tprimates\tEukaryota");
    assert_eq!(
        sandbox.output(search),
        "9606\tHomo sapiens\thuman\tprimates\tEukaryota\n"
    );
    let json = sandbox.output("blastp -query q.fa -db s -outfmt 15");
    assert!(json.contains("\"sciname\": \"Homo sapiens\""));
}

#[test]
fn a_file_for_each_query_holds_what_the_single_file_does() {
    let sandbox = with_databases();
    let json = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    let single = json(sandbox.output(&format!("{SEARCH} -outfmt 15")));
    sandbox.output(&format!("{SEARCH} -outfmt 13 -out hits.json"));
    let index = json(sandbox.read("hits.json"));
    let file =
        |entry: &Value| json(sandbox.read(entry["File"].as_str().unwrap()))["BlastOutput2"].take();
    let reports: Value = index["BlastJSON"]
        .as_array()
        .unwrap()
        .iter()
        .map(file)
        .collect();
    assert_eq!(reports, single["BlastOutput2"]);

    let single = sandbox.output(&format!("{SEARCH} -outfmt 16"));
    sandbox.output(&format!("{SEARCH} -outfmt 14 -out hits"));
    assert!(
        sandbox
            .read("hits")
            .contains("<xi:include href=\"hits_3.xml\"/>")
    );
    let third = sandbox.read("hits_3.xml");
    assert!(single.contains(&third[third.find("<report>").unwrap()..]));
}

#[test]
fn a_long_list_is_the_same_on_any_number_of_threads() {
    let sandbox = titled("q", "s", "");
    let subject = |number: usize| format!(">s{number}\n{}\n", &PROTEIN[number % 20..]);
    sandbox.write("many.fa", String::from_iter((0..200).map(subject)));
    for format in [0, 5, 6, 15, 16] {
        let search = format!("blastp -query q.fa -subject many.fa -outfmt {format} -num_threads");
        let report = sandbox.output(&format!("{search} 1"));
        assert!(report.contains("s199"));
        assert_eq!(
            report,
            sandbox.output(&format!("{search} 3")),
            "format {format}"
        );
    }
}

#[test]
fn without_queries_a_document_is_still_whole() {
    let sandbox = titled("q", "s", "");
    sandbox.write("none.fa", "");
    let report = |format| sandbox.output(&format!("blastp -query none.fa -db s -outfmt {format}"));
    assert_eq!(report(6), "");
    assert!(report(5).starts_with("<?xml") && report(5).ends_with("</BlastOutput>\n\n"));
    let json: Value = serde_json::from_str(&report(15)).unwrap();
    assert_eq!(json["BlastOutput2"], serde_json::json!([]));
}

#[test]
fn an_archive_needs_no_database_and_must_be_whole() {
    let sandbox = with_databases();
    let archive = sandbox.output(&format!("{SEARCH} -outfmt archive"));
    let best = sandbox.output(&format!("{SEARCH} -outfmt 6 -max_target_seqs 2"));
    let elsewhere = Sandbox::new();
    let formatter = "blast_formatter -archive archive -outfmt 6 -max_target_seqs 2";
    elsewhere.write("archive", &archive);
    assert_eq!(elsewhere.output(formatter), best);
    let without_end = &archive[..archive.rfind("end ").unwrap()];
    for (content, words) in [
        (without_end, "cut short"),
        (&archive[..archive.len() / 2], "cut short"),
        (&archive.replacen("\"score\":", "\"score\":1", 1), "damaged"),
        (&archive.repeat(2), "goes on after its end"),
        (
            &archive.replacen("archive 1", "archive 9", 1),
            "another version",
        ),
        ("Blast4-archive ::= {\n", "cut short"),
        (&best, "not an archive"),
    ] {
        elsewhere.write("archive", content);
        elsewhere.fails(formatter, 1, words);
    }
}
