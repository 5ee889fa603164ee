package prod_ticket_test

import data.main

denials(environment, actions, request) := n if {
	n := count(main.deny_destroy_without_ticket) with input.resource_changes as [{"address": "a", "change": {"actions": actions}}]
		with data.sutler as {"environment": {"name": environment}, "request": request}
}

test_a_destroy_needs_a_ticket if {
	denials("prod", ["delete"], {"ticket": ""}) == 1
	denials("prod", ["delete"], {"ticket": " "}) == 1
	denials("prod", ["delete"], {"ticket": "OPS-1"}) == 0
}

test_a_replace_needs_a_ticket if denials("prod", ["create", "delete"], {"ticket": ""}) == 1

test_an_update_needs_none if denials("prod", ["update"], {"ticket": ""}) == 0

test_dev_needs_none if denials("dev", ["delete"], {"ticket": ""}) == 0

test_only_a_create_is_reverted_without_one if {
	denials("prod", ["delete"], {"reverts": true, "action": "create"}) == 0
	denials("prod", ["delete"], {"reverts": false, "action": "create"}) == 1
	denials("prod", ["delete"], {"reverts": true, "action": "update"}) == 1
}
