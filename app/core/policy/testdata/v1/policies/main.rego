package main

buckets contains r if {
	some r in input.resource_changes
	r.type == "aws_s3_bucket"
}

deny contains sprintf("%s is not in %s", [r.address, data.region]) if {
	some r in buckets
	r.change.after.region != data.region
}

violation_too_many contains {"msg": sprintf("%d changes for %s", [n, data.sutler.team.name]), "count": n} if {
	n := count(input.resource_changes)
	n > data.limits.changes
}

deny_anything contains "excepted where there are buckets" if print("dropped")

warn_anything contains "excepted too" if true

exception contains ["anything"] if count(buckets) > 0

warn contains {"msg": r.address} if some r in buckets

deny_failing_builtin contains "never" if to_number(input.resource_changes[_].address) > 0

denylist contains "not a rule" if true
