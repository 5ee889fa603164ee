package main

deny[msg] {
	r := input.resource_changes[_]
	re_match(data.limits.pattern, r.address)
	msg := sprintf("%s matches", [r.address])
}

violation[{"msg": msg, "details": {}}] {
	input.resource_changes[i].change.actions[_] == "delete"
	msg := sprintf("%s goes", [input.resource_changes[i].address])
}

warn_big_plan[msg] {
	count(input.resource_changes) > 2
	msg = "a big plan"
}

exception[rules] {
	data.sutler.environment.name == "dev"
	rules := ["big_plan"]
}
