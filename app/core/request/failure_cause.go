package request

// FailureCause is a common cause of a failed plan or apply, which Sutler explains in its own words. The values are a stored format.
type FailureCause string

// The causes.
const (
	Protected FailureCause = "protected"
	NotEmpty  FailureCause = "not_empty"
	Exists    FailureCause = "exists"
	Missing   FailureCause = "missing"
	Locked    FailureCause = "locked"
)

// Explanation says what has gone wrong and what to do. It is "" for a failure of no known cause.
func (s FailureCause) Explanation() string {
	return map[FailureCause]string{
		Protected: "The plan would destroy something that the platform team has protected with prevent_destroy. " +
			"They have to lift that in the module first.",
		NotEmpty: "The bucket still holds objects, or earlier versions of them, and Sutler never empties one. " +
			"Empty it and retry. If your access has gone already, a revert brings it back.",
		Exists: "Something of this name exists already, and Sutler does not take it over unasked.",
		Locked: "The state is locked, so nothing was changed. Someone else is applying this root, " +
			"or an interrupted apply has left its lock, which an admin can release.",
		Missing: "There is nothing of this name to import. Check the name and the values, or ask for a new one instead.",
	}[s]
}

// FailureCause is the known cause that has stopped the request, or "".
func (r *Request) FailureCause() FailureCause {
	switch rev := r.Current; {
	case r.Closed != nil:
		return ""
	case rev.Hold != nil:
		return rev.Hold.Failure
	case rev.Apply != nil:
		return rev.Apply.Failure
	}
	return ""
}
