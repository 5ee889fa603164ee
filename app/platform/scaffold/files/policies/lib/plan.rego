# A plan also lists the neighbours that it leaves alone. Judge only what it changes, or one old
# bucket would block every request beside it.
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
