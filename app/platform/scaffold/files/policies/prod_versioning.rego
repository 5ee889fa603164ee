# A warning is shown to the requester and the reviewer, and blocks nothing.
package main

import data.lib.plan

warn_unversioned_bucket contains msg if {
	data.sutler.environment.name == "prod"
	data.sutler.request.kind == "bucket"
	not data.sutler.request.values.versioning == true
	some r in plan.created
	endswith(r.type, "_bucket")
	msg := "Versioning is off, so a file that is overwritten or deleted in this prod bucket is gone for good. Turn it on unless you can make the data again."
}
