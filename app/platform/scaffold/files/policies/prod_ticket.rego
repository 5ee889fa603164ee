# Nothing is destroyed or replaced in prod without a ticket.
package main

import data.lib.plan

deny_destroy_without_ticket contains msg if {
	data.sutler.environment.name == "prod"
	not request_has_ticket
	not request_reverts_a_create
	some r in plan.destroyed
	msg := sprintf("%s would be %s in prod. Add a ticket to the request to go ahead.", [r.address, destroyed_or_replaced(r)])
}

request_has_ticket if trim_space(data.sutler.request.ticket) != ""

# Reverting a new resource needs no ticket, because it destroys only what the same request created.
request_reverts_a_create if {
	data.sutler.request.reverts == true
	data.sutler.request.action == "create"
}

destroyed_or_replaced(r) := "replaced" if {
	r in plan.created
} else := "destroyed"
