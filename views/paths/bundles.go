package paths

import "github.com/sutler-portal/sutler/app/core/request"

// Bundles lists the requests for bundles.
const Bundles = "/bundles"

// Bundle is the page of a request for a bundle.
func Bundle(id request.BatchID) string { return Bundles + "/" + string(id) }

// NewBundle is the form of a bundle block.
func NewBundle(name string) string { return "/new-bundle/" + name }
