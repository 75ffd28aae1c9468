//! The figures as files of their own.

use super::{Sandbox, audit, describe_items, simulated, with_markup};

fn figures(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder).join("figures")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// Every tag is closed in order, every quotation mark is paired, and every `&` starts an entity.
fn assert_well_formed(svg: &str) {
    assert!(svg.starts_with(r#"<svg xmlns="http://www.w3.org/2000/svg""#));
    assert!(!svg.trim_end().contains(char::is_control));
    assert!(!svg.contains("NaN") && !svg.contains("\"inf"));
    let mut open = Vec::new();
    for piece in svg.split('<').skip(1) {
        let (tag, _) = piece.split_once('>').unwrap();
        assert_eq!(tag.matches('"').count() % 2, 0, "{tag}");
        match tag.strip_prefix('/') {
            Some(name) => assert_eq!(open.pop(), Some(name)),
            None if tag.ends_with('/') => {}
            None => open.extend(tag.split(' ').next()),
        }
    }
    assert!(open.is_empty());
    for rest in svg.split('&').skip(1) {
        assert!(["amp;", "lt;", "gt;", "quot;"].iter().any(|entity| rest.starts_with(entity)));
    }
}

#[test]
fn every_kind_is_well_formed_and_in_the_page() {
    let sandbox = with_markup();
    let of_audit = [
        "finding",
        "general",
        "heat-map",
        "item-map",
        "traits",
        "leaderboard",
        "information",
        "spread",
        "dimensions",
    ];
    for (folder, kinds) in [("out", &of_audit[..]), ("compared", &["scores", "ranks"])] {
        let (names, page) =
            (figures(&sandbox, folder), sandbox.read(&format!("{folder}/report.html")));
        for kind in kinds {
            assert!(names.iter().any(|name| name.starts_with(kind)), "{kind} in {names:?}");
        }
        for name in names {
            let svg = sandbox.read(&format!("{folder}/figures/{name}"));
            assert_well_formed(&svg);
            assert!(page.contains(svg.trim_end()), "{name}");
        }
    }
}

#[test]
fn names_that_make_the_same_file_name_get_a_file_each() {
    let sandbox = simulated(40, 800);
    describe_items(&sandbox, |i, _, construct| {
        [["a/b", "A B", "../a.b", "数学"][i % 4], construct, ""].map(String::from)
    });
    audit(&sandbox, &[]);
    let names = figures(&sandbox, "out");
    assert_eq!(names.iter().filter(|name| name.starts_with("leaderboard")).count(), 4, "{names:?}");
}

#[test]
fn a_rerun_removes_figures_that_no_longer_apply() {
    let sandbox = simulated(40, 800);
    audit(&sandbox, &[]);
    assert!(sandbox.path("out/figures/dimensions.svg").exists());
    audit(&sandbox, &["--dims", "2"]);
    assert!(!sandbox.path("out/figures/dimensions.svg").exists());
}
