package plan

import (
	"regexp"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Neither the engine nor a provider gives an error a code, so these go by their words.
var snags = []struct {
	words *regexp.Regexp
	snag  request.Snag
}{
	{regexp.MustCompile(`(?i)^[\w ]*instance cannot be destroyed`), request.Protected},
	{regexp.MustCompile(`^Cannot import non-existent remote object`), request.Missing},
	{regexp.MustCompile(`^Error acquiring the state lock`), request.Locked},
	{regexp.MustCompile(`BucketNotEmpty`), request.NotEmpty},
	{regexp.MustCompile(`(?i)already ?(exists|owned)`), request.Exists},
}

// Snag names the common cause that the error tells of, or is "".
func (d Diagnostic) Snag() request.Snag {
	for _, known := range snags {
		if known.words.MatchString(d.Summary + "\n" + d.Detail) {
			return known.snag
		}
	}
	return ""
}

// SnagOf is the first among errors that is the request's own. The engine does not say whose a protected object is, and a lock is the whole root's.
func SnagOf(errors []Diagnostic) request.Snag {
	for _, d := range errors {
		if snag := d.Snag(); snag == request.Protected || snag == request.Locked || snag != "" && !d.Restricted {
			return snag
		}
	}
	return ""
}
