# No bucket may be open to the public.
package main

import data.lib.plan

deny_public_bucket contains msg if {
	some r in plan.written
	r.type in {"aws_s3_bucket", "aws_s3_bucket_acl"}
	has_public_acl(r.change.after)
	msg := sprintf("%s has an ACL that opens the bucket to the public. Make it private, and ask the platform team to give access to those who need it.", [r.address])
}

deny_public_bucket contains msg if {
	some r in plan.written
	r.type in {"aws_s3_bucket", "aws_s3_bucket_policy"}
	not gets_a_new_policy(r)
	some statement in one_or_many(json.unmarshal(r.change.after.policy).Statement)
	statement.Effect == "Allow"
	names_everyone(statement)
	msg := sprintf("%s has a bucket policy that lets everyone in. Ask the platform team to name the roles that need access instead.", [r.address])
}

deny_public_bucket contains msg if {
	some r in plan.written
	r.type in {"aws_s3_bucket_public_access_block", "aws_s3_account_public_access_block"}
	off := {setting |
		some setting in ["block_public_acls", "block_public_policy", "ignore_public_acls", "restrict_public_buckets"]
		r.change.after[setting] in {false, null}
	}
	count(off) > 0
	msg := sprintf("%s switches off %s, so a bucket could become public. Ask the platform team for another way to share the data.", [r.address, concat(", ", off)])
}

deny_public_bucket contains msg if {
	some r in (plan.destroyed - plan.created)
	r.type == "aws_s3_bucket_public_access_block"
	not r.change.before.bucket in {b.change.before.bucket | some b in plan.destroyed; b.type == "aws_s3_bucket"}
	msg := sprintf("%s would be removed while its bucket stays, so the bucket could become public. Ask the platform team to keep it.", [r.address])
}

warn_unknown_bucket_policy contains msg if {
	some r in plan.written
	r.type == "aws_s3_bucket_policy"
	r.change.after_unknown.policy == true
	msg := sprintf("%s is not known until apply, so it could not be checked for public access. Ask your reviewer to read it in the module.", [r.address])
}

# A bucket's own attributes show its current policy. That old policy must not block the plan that replaces it.
gets_a_new_policy(bucket) if {
	bucket.type == "aws_s3_bucket"
	some r in plan.written
	r.type == "aws_s3_bucket_policy"
	r.change.after.bucket == bucket.change.after.bucket
}

# "Authenticated" means anyone with an AWS account.
has_public_acl(bucket) if bucket.acl in {"public-read", "public-read-write", "authenticated-read"}

has_public_acl(bucket) if is_public_group(bucket.grant[_].uri)

has_public_acl(acl) if is_public_group(acl.access_control_policy[_].grant[_].grantee[_].uri)

is_public_group(uri) if regex.match(`/groups/global/(AllUsers|AuthenticatedUsers)$`, uri)

names_everyone(statement) if "*" in one_or_many(statement.Principal)

names_everyone(statement) if "*" in one_or_many(statement.Principal[_])

names_everyone(statement) if statement.NotPrincipal

one_or_many(value) := value if is_array(value)

one_or_many(value) := [value] if not is_array(value)
