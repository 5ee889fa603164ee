package public_bucket_test

import data.main

change(type, action, values) := {"address": type, "type": type, "change": {"actions": [action], "before": values, "after": values}}

denials(changes) := n if n := count(main.deny_public_bucket) with input.resource_changes as changes

policy(statement) := [change("aws_s3_bucket_policy", "create", {"policy": json.marshal({"Statement": statement})})]

test_a_public_acl_is_denied if denials([change("aws_s3_bucket_acl", "update", {"acl": "public-read"})]) == 1

test_a_private_acl_passes if denials([change("aws_s3_bucket_acl", "create", {"acl": "private"})]) == 0

test_a_neighbour_is_not_judged if denials([change("aws_s3_bucket", "no-op", {"acl": "public-read"})]) == 0

test_a_public_grant_is_denied if {
	denials([change("aws_s3_bucket", "create", {"grant": [{"uri": "http://acs.amazonaws.com/groups/global/AllUsers"}]})]) == 1
}

test_allowing_everyone_is_denied_however_it_is_written if {
	every principal in ["*", {"AWS": "*"}, {"AWS": ["arn:aws:iam::111122223333:root", "*"]}] {
		denials(policy([{"Effect": "Allow", "Principal": principal}])) == 1
		denials(policy({"Effect": "Allow", "Principal": principal})) == 1
	}
	denials(policy([{"Effect": "Allow", "NotPrincipal": {"AWS": "arn:aws:iam::111122223333:root"}}])) == 1
}

test_denying_everyone_passes if denials(policy([{"Effect": "Deny", "Principal": "*"}])) == 0

test_allowing_a_role_passes if denials(policy([{"Effect": "Allow", "Principal": {"AWS": ["arn:aws:iam::111122223333:role/a"]}}])) == 0

test_the_block_stays_on if {
	denials([change("aws_s3_bucket_public_access_block", "update", {"block_public_acls": false})]) == 1
	denials([change("aws_s3_bucket_public_access_block", "update", {"block_public_acls": true})]) == 0
}

test_the_block_goes_only_with_its_bucket if {
	block := change("aws_s3_bucket_public_access_block", "delete", {"bucket": "a"})
	denials([block]) == 1
	denials([block, change("aws_s3_bucket", "delete", {"bucket": "a"})]) == 0
}

test_an_unknown_policy_is_a_warning if {
	r := {"address": "a", "type": "aws_s3_bucket_policy", "change": {"actions": ["create"], "after": {}, "after_unknown": {"policy": true}}}
	denials([r]) == 0
	count(main.warn_unknown_bucket_policy) == 1 with input.resource_changes as [r]
}

test_a_public_policy_may_be_overwritten if {
	bucket := change("aws_s3_bucket", "update", {"bucket": "a", "policy": `{"Statement": [{"Effect": "Allow", "Principal": "*"}]}`})
	denials([bucket]) == 1
	denials([bucket, change("aws_s3_bucket_policy", "update", {"bucket": "a", "policy": `{"Statement": []}`})]) == 0
}
