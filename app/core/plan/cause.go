package plan

import (
	"regexp"

	"github.com/sutler-portal/sutler/app/core/request"
)

// knownCauses recognises errors by their words, since neither the engine nor a provider gives an error a code.
var knownCauses = []struct {
	words *regexp.Regexp
	cause request.FailureCause
}{
	{regexp.MustCompile(`(?i)^[\w ]*instance cannot be destroyed`), request.Protected},
	{regexp.MustCompile(`^Cannot import non-existent remote object`), request.Missing},
	{regexp.MustCompile(`^Error acquiring the state lock`), request.Locked},
	{regexp.MustCompile(`^([Ee]rror (loading|refreshing) state|Failed to (load|save|persist) state)`), request.NoBackend},
	{regexp.MustCompile(`^(Reference to undeclared |Unsupported (argument|block type)\n|Call to unknown function|` +
		`Invalid (resource type|data source)\n|Cycle: )`), request.BrokenModule},
	// A bare "Access denied" is not among these, since it is also the answer for a name that belongs to another account.
	{regexp.MustCompile(`^(No valid credential sources found|Unauthorized\n)|` +
		`\b(InvalidAccessKeyId|InvalidClientTokenId|SignatureDoesNotMatch|ExpiredToken)\b`), request.NoAccess},
	// S3 refuses to create a bucket of a taken name with another error, and gives the reason for a denial only to the bucket's owner.
	{regexp.MustCompile(`S3: CreateBucket, .*\bAccessDenied\b|\bAccessDenied: User: \S+ is not authorized to perform`), request.NoAccess},
	{regexp.MustCompile(`\bis forbidden: User "[^"]*" cannot `), request.NoAccess},
	{regexp.MustCompile(`^Error \w+ DNS record:\s(dns: bad authentication|5\s\(?REFUSED)|Error configuring provider: .*"key_name"`),
		request.NoAccess},
	{regexp.MustCompile(`pq: password authentication failed for user`), request.NoAccess},
	{regexp.MustCompile(`BucketNotEmpty`), request.NotEmpty},
	{regexp.MustCompile(`pq: cannot drop schema \S+ because other objects depend on it`), request.HasTables},
	{regexp.MustCompile(`(?i)already ?(exists|owned)`), request.Exists},
}

// FailureCause returns the error's cause if that is a common one, or "".
func (d Diagnostic) FailureCause() request.FailureCause {
	for _, known := range knownCauses {
		if known.cause == request.NoAccess && d.Field != "" {
			continue // An error about a field may quote its value.
		}
		if known.words.MatchString(d.Summary + "\n" + d.Detail) {
			return known.cause
		}
	}
	return ""
}

// FailureCauseOf returns the first known cause among the errors that concern the request, or "".
func FailureCauseOf(errors []Diagnostic) request.FailureCause {
	for _, d := range errors {
		cause := d.FailureCause()
		// The engine does not say whose a protected object is. The code, the credentials and a lock are the whole root's.
		concernsRoot := cause.NeedsPlatformTeam() || cause == request.Locked
		isOwn := cause != "" && !d.Restricted
		if concernsRoot || isOwn {
			return cause
		}
	}
	return ""
}
