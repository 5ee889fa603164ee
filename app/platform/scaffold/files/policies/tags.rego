# Every bucket must have tags that say who owns it.
package main

import data.lib.plan

required_bucket_tags := {"team", "environment", "managed-by"}

deny_missing_tags contains msg if {
	some r in plan.written
	r.type == "aws_s3_bucket"
	missing := {tag | some tag in required_bucket_tags; not has_tag(r.change, tag)}
	count(missing) > 0
	msg := sprintf("%s lacks these tags: %s. The module should set them, so send this message to the platform team.", [r.address, concat(", ", missing)])
}

# tags_all adds the provider's default tags.
has_tag(change, tag) if {
	some field in ["tags", "tags_all"]
	value := change.after[field][tag]
	not value in {"", null}
}

# A tag whose value is not known until the apply counts as set.
has_tag(change, tag) if change.after_unknown.tags[tag] == true

has_tag(change, _) if change.after_unknown.tags == true
