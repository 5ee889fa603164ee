# A plan also lists the objects that it does not change. Check only the changed ones. Otherwise one old
# bucket that breaks a rule would block every request for the same state.
package lib.plan

created contains r if {
	some r in input.resource_changes
	"create" in r.change.actions
}

updated contains r if {
	some r in input.resource_changes
	"update" in r.change.actions
}

written := created | updated

# A replaced object is both destroyed and created.
destroyed contains r if {
	some r in input.resource_changes
	"delete" in r.change.actions
}
