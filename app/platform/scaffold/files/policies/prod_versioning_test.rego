package prod_versioning_test

import data.main

warnings(environment, action, values) := n if {
	n := count(main.warn_unversioned_bucket) with input.resource_changes as [{"type": "aws_s3_bucket", "change": {"actions": [action]}}]
		with data.sutler as {"environment": {"name": environment}, "request": {"kind": "bucket", "values": values}}
}

test_versioning_off_is_a_warning if warnings("prod", "create", {"versioning": false}) == 1

test_it_is_off_unless_asked_for if warnings("prod", "create", {}) == 1

test_versioning_on_passes if warnings("prod", "create", {"versioning": true}) == 0

test_dev_passes if warnings("dev", "create", {}) == 0

test_a_bucket_that_exists_passes if warnings("prod", "update", {}) == 0
