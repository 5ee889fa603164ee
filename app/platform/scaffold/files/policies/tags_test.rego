package tags_test

import data.main

all_tags := {tag: "x" | some tag in main.required_bucket_tags}

denials(action, after, unknown) := n if {
	r := {"address": "a", "type": "aws_s3_bucket", "change": {"actions": [action], "after": after, "after_unknown": unknown}}
	n := count(main.deny_missing_tags) with input.resource_changes as [r]
}

test_a_tagged_bucket_passes if denials("create", {"tags": all_tags}, {}) == 0

test_default_tags_count if denials("create", {"tags": null, "tags_all": all_tags}, {}) == 0

test_no_tags_are_denied if denials("create", {"tags": null}, {"tags_all": true}) == 1

test_an_empty_tag_is_denied if denials("update", {"tags": object.union(all_tags, {"team": ""})}, {}) == 1

test_a_neighbour_is_not_judged if denials("no-op", {"tags": null}, {}) == 0

test_unknown_tags_pass if {
	denials("create", {}, {"tags": true}) == 0
	denials("create", {"tags": object.remove(all_tags, ["team"])}, {"tags": {"team": true}}) == 0
}
