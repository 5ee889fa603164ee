// Package app holds no code of its own. docs/architecture.md says what each directory below it is for.
package app
