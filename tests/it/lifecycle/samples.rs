//! Checks a folder of sample client files against its `index.json`.

use super::*;

fn words(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap())
}

/// Every server entry of a file, by name, wherever its client keeps them.
fn entries(value: &Value) -> Vec<(&str, &Value)> {
    let members = value.as_object().into_iter().flatten();
    let found = members.flat_map(|(key, value)| match key.as_str() {
        "mcpServers" | "servers" | "mcp_servers" | "context_servers" => {
            value.as_object().unwrap().iter().map(|(name, entry)| (name.as_str(), entry)).collect()
        }
        _ => entries(value),
    });
    found.collect()
}

fn check(folder: &Path, sample: &Value) {
    let scratch = Scratch::new();
    let field = |key: &str| sample[key].as_str().unwrap();
    let localised = |text: &str| text.replace("/home/user/project", scratch.project.to_str().unwrap());
    let original = localised(&std::fs::read_to_string(folder.join(field("file"))).unwrap());
    let root = if field("location") == "home" { &scratch.home } else { &scratch.project };
    let path = scratch.write(root.join(field("relative_path")), &original);

    let output = setup(&scratch, &["--client", field("client")]).exits(0);
    if original.is_empty() {
        return assert_eq!(snapshot(&scratch).len(), 1);
    }
    let after = parse(&scratch, &path);
    let entries = entries(&after);
    let gateways = entries.iter().filter(|(name, _)| name.starts_with("reeflex-mcp"));
    let yaml: String = gateways.map(|(_, entry)| scratch.read(config_of(entry))).collect();
    let stays = |name: &str| entries.iter().any(|(present, _)| *present == name);
    let moved = |name: &str| yaml.contains(&format!(": {name}\n  - name: "));
    words(&sample["servers"]).for_each(|name| assert!(moved(name) && !stays(name), "{name}"));
    words(&sample["disabled"]).for_each(|name| assert!(stays(name) && !moved(name), "{name}"));
    for name in words(&sample["may_stay"]) {
        assert!(moved(name) != stays(name) && (moved(name) || output.stderr.contains(name)), "{name}");
    }
    words(&sample["must_survive"]).for_each(|text| assert!(scratch.read(&path).contains(&localised(text)), "{text}"));
    for secret in words(&sample["secrets"]) {
        assert!(![&yaml, &output.stdout, &output.stderr].iter().any(|text| text.contains(secret)), "{secret}");
    }

    let first = snapshot(&scratch);
    setup(&scratch, &["--client", field("client")]).exits(0);
    assert_eq!(snapshot(&scratch), first);
    scratch.run(&["restore"]).exits(0);
    assert_eq!(scratch.read(&path), original);
}

#[test]
#[ignore = "needs CLIENT_SAMPLES, a folder of client files with an index.json"]
fn each_sample_gives_the_outcome_in_its_index() {
    let folder = PathBuf::from(std::env::var_os("CLIENT_SAMPLES").expect("CLIENT_SAMPLES is not set"));
    let index: Vec<Value> = serde_json::from_slice(&std::fs::read(folder.join("index.json")).unwrap()).unwrap();
    assert!(!index.is_empty());
    for sample in &index {
        println!("{}", sample["file"]);
        check(&folder, sample);
    }
}
