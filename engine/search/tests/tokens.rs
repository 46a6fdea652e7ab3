use graft_search::{
    Bag, LocalSearch, LocalTokens, Term, Words, edit_similarity, grams, structural_tokens,
};
use graft_syntax::{Node, SourceFile};

fn file(statements: &str) -> SourceFile {
    SourceFile::parse(format!("class A {{ void f() {{ {statements} }} }}"))
}

fn statement(file: &SourceFile) -> Node<'_> {
    file.root().statements().next().unwrap()
}

fn bag(tokens: &str) -> Bag {
    tokens.split(' ').map(Term::of).collect()
}

fn structure(code: &str) -> String {
    structural_tokens(statement(&file(code)))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn grams_stop_at_braces_and_semicolons() {
    let file = file("if (n > 0) { total += n; }");
    let mut found = Vec::new();
    grams(
        &structural_tokens(statement(&file)).collect::<Vec<_>>(),
        3,
        |gram| found.push(gram.to_owned()),
    );
    assert_eq!(found, ["if($v$", "($v$>", "$v$>$ln$", ">$ln$)", "$v$+=$v$"]);
}

#[test]
fn structure_keeps_only_the_jdks_names() {
    assert_eq!(
        structure("final p.Box<T> b = make(true, 1.5, 'c', \"a b\", \"ab\", null);"),
        "$t$ . $t$ $v$ = $v$ ( $lb$ , $ln$ , 'c' , $ls$ , \"ab\" , null ) ;"
    );
    assert_eq!(
        structure("String s = String.valueOf(a[i].length, Box.class);"),
        "String $v$ = String . valueOf ( [ $v$ $v$ ] . length , $t$ ) ;"
    );
    assert_eq!(
        structure("super.close(new Box() { int x; });"),
        "super . $m$ ( new $t$ ( ) ) ;"
    );
    let file =
        SourceFile::parse("class A { @Override public <T> int f(T t) throws E { return 1; } }");
    let method: Vec<_> = structural_tokens(file.methods().next().unwrap()).collect();
    assert_eq!(method.join(" "), "int $m$ ( $t$ $v$ ) { return $ln$ ; }");
}

#[test]
fn names_split_into_words() {
    assert_eq!(Words::All.of("MAX_VALUE"), ["max_value", "max", "_value"]);
    assert_eq!(Words::All.of("XMLParser"), ["xmlparser"]);
    assert_eq!(
        Words::All.of("utf8Text 12"),
        ["utf8text", "utf", "8", "text"]
    );
    assert_eq!(Words::All.of("linecount"), ["linecount", "line", "count"]);
    assert_eq!(Words::All.of("kybrd"), ["kybrd", "keyboard"]);
    assert_eq!(
        Words::Filtered.of("return getUpperBound(i) == null"),
        ["getupperbound", "upper", "bound"]
    );
}

#[test]
fn the_papers_example_gives_its_three_bags() {
    let file = file("Collection c = r.getAnnotations();");
    let of = |tokens: LocalTokens| tokens.bag(statement(&file));
    assert_eq!(
        of(LocalTokens::Lcs0),
        bag(
            "Collectionc=r.getAnnotations(); Collection c=r.getAnnotations() c r.getAnnotations() r getAnnotations"
        )
    );
    assert_eq!(
        of(LocalTokens::Lcs1),
        bag("collection collect c r getannotations get annotations")
    );
    assert_eq!(
        of(LocalTokens::Lcs2),
        bag("collection collect c r getannotations get annotations = . ( ) ;")
    );
}

#[test]
fn the_papers_pair_gets_its_published_scores() {
    let (target, donor) = (
        file("Collection c = r.getAnnotations();"),
        file("result = r.getUpperBound();"),
    );
    let (target, donor) = (statement(&target), statement(&donor));
    let dice = |tokens: LocalTokens, donor| tokens.bag(target).dice(&tokens.bag(donor));
    assert_eq!(dice(LocalTokens::Lcs1, donor), 4.0 / 13.0);
    assert_eq!(dice(LocalTokens::Lcs2, donor), 14.0 / 23.0);
    assert_eq!(
        dice(LocalTokens::Lcs2, donor.parts().next().unwrap()),
        12.0 / 22.0
    );
}

#[test]
fn similarities_count_repeats_and_ignore_layout() {
    assert_eq!(bag("a a a b").dice(&bag("a a c c")), 0.5);
    assert_eq!(edit_similarity("a + bc", "a+bd"), 0.75);
}

#[test]
fn local_search_scores_as_comparing_every_pair_would() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut name = || {
        random
            .choice(["count", "maxCount", "size", "i", "lineSize", "other"])
            .unwrap()
    };
    let mut code = || {
        format!(
            "if ({} > 0) {{ {} = {}({}); }}",
            name(),
            name(),
            name(),
            name()
        )
    };
    let files: Vec<_> = (0..20).map(|_| file(&(code() + &code()))).collect();
    let statements = || files.iter().flat_map(|file| file.root().statements());
    for tokens in [LocalTokens::Lcs0, LocalTokens::Lcs1, LocalTokens::Lcs2] {
        let search = LocalSearch::new(&files, tokens);
        for target in statements().step_by(7) {
            let mut expected: Vec<f64> = statements()
                .map(|other| tokens.bag(target).dice(&tokens.bag(other)))
                .collect();
            expected.sort_by(|a, b| b.total_cmp(a));
            let hits = search.similar_to(target, 10);
            assert_eq!(
                hits.iter().map(|hit| hit.score).collect::<Vec<_>>(),
                expected[..10]
            );
            assert_eq!(hits[0].statement, target);
        }
    }
}
