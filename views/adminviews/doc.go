// Package adminviews renders the pages of those who oversee an installation: the overview, operations, the people and
package adminviews

// the audit log.
