//! The files that maskers write, in both forms of ASN.1.

use karlin_db::{Asn1, MaskInfo, MaskedSequence, SeqId};

/// As BLAST+ 2.16's dustmasker writes it.
const TEXT: &str = r#"Blast-db-mask-info ::= {
  algo-id 2,
  algo-program dust,
  algo-options "window=64; level=20; linker=1",
  masks {
    masks {
      int {
        from 3,
        to 12,
        id local str "c"
      }
    },
    more FALSE
  }
}
"#;

fn dust(masks: Vec<MaskedSequence>) -> MaskInfo {
    let options = "window=64; level=20; linker=1".into();
    MaskInfo {
        program: MaskInfo::DUST,
        options,
        masks,
    }
}

#[test]
fn text_is_that_of_blast() {
    let info = dust(vec![(SeqId::Local("c".into()), vec![3..13; 1])]);
    assert_eq!(String::from_utf8(info.encode(Asn1::Text)).unwrap(), TEXT);
    assert_eq!(
        MaskInfo::parse(TEXT.replace('\n', "\r\n").as_bytes()),
        Some(info)
    );
}

#[test]
fn both_forms_keep_every_kind_of_id_and_refuse_a_cut() {
    let ids = "gi|5|sp|P12345.2|A_B|gnl|db|7|pdb|1ABC|A|pat|US|123|4|gim|9|bbs|3|lcl|a\"b";
    let ids = SeqId::parse(ids);
    assert_eq!(ids.len(), 8);
    let info = dust(
        ids.into_iter()
            .map(|id| (id, vec![0..1, 200..70_000]))
            .collect(),
    );
    for form in [Asn1::Binary, Asn1::Text] {
        let bytes = info.encode(form);
        assert_eq!(MaskInfo::parse(&bytes).as_ref(), Some(&info));
        assert!((0..bytes.len() - 1).all(|cut| MaskInfo::parse(&bytes[..cut]).is_none()));
        assert_eq!(
            MaskInfo::parse(&dust(Vec::new()).encode(form)),
            Some(dust(Vec::new()))
        );
    }
}
