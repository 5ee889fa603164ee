package request

// FailureCause is a common cause of a failed plan or apply, which Sutler explains in its own words. The values are a stored format.
type FailureCause string

// The causes.
const (
	Protected FailureCause = "protected"
	NotEmpty  FailureCause = "not_empty"
	HasTables FailureCause = "has_tables"
	Exists    FailureCause = "exists"
	Missing   FailureCause = "missing"
	Locked    FailureCause = "locked"
	// NotPrepared is a failed init: the engine could not load the modules, the providers or the backend.
	NotPrepared  FailureCause = "not_prepared"
	NoAccess     FailureCause = "no_access"
	NoBackend    FailureCause = "no_backend"
	BrokenModule FailureCause = "broken_module"
	// NotAllowed is a request that the installation refuses on purpose, so that there is nothing to fix. Its hold says why.
	NotAllowed FailureCause = "not_allowed"
)

var explanations = map[FailureCause]string{
	Protected: "The plan would destroy something that the platform team has protected from deletion. " +
		"They have to remove that protection (prevent_destroy in the module) first.",
	NotEmpty: "The bucket still contains objects, or earlier versions of them, and Sutler never empties one. " +
		"Empty it, and then retry. If you have already lost your access to it, revert the request to get the access back.",
	HasTables: "The database still contains tables or other objects, and Sutler never empties one. " +
		"Save what you need, run DROP SCHEMA public CASCADE in the database, and then retry. To keep the database, revert the request.",
	Exists: "Something with this name exists already. Sutler does not take it over unless you ask for an import.",
	Locked: "Nothing was changed, because this infrastructure is locked. Either someone else is changing it now, " +
		"or an interrupted apply left its lock on the Terraform state. An admin can release such a lock.",
	Missing: "There is nothing with this name to import. Check the name and the values, or request a new resource instead.",
	NotPrepared: "Sutler could not get ready to plan. A module, a provider or the storage for the Terraform state " +
		"could not be loaded.",
	NoAccess:     "The credentials that Sutler uses for this infrastructure are missing, or were refused.",
	NoBackend:    "Sutler could not read or write its record of this infrastructure (the Terraform state).",
	BrokenModule: "The platform team's code for this type of resource (its module) has an error.",
}

// Explanation says what has gone wrong. It is "" for a failure of no known cause.
func (s FailureCause) Explanation() string { return explanations[s] }

// NeedsPlatformTeam reports whether the cause lies in what the platform team keeps: the code, the credentials or the backend.
func (s FailureCause) NeedsPlatformTeam() bool {
	return s == Protected || s == NotPrepared || s == NoAccess || s == NoBackend || s == BrokenModule
}

// FailureCause is the known cause that has stopped the request, or "".
func (r *Request) FailureCause() FailureCause {
	switch rev := r.Current; {
	case r.Closed != nil:
		return ""
	case rev.Hold != nil:
		return rev.Hold.failure()
	case rev.Apply != nil:
		return rev.Apply.Failure
	}
	return ""
}
