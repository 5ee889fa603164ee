// Package modules holds the production root modules that `sutler init` copies into a new
// platform repo.
package modules

import "embed"

// FS has one directory per module.
//
//go:embed s3-bucket k8s-quota dns-record postgres-database k8s-secret s3-bucket-access
var FS embed.FS
