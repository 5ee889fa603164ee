//go:build !linux

package runner

import "os"

// memoryFile returns the nearest thing to a file in memory that this system has: a temporary file without a name.
func memoryFile() (*os.File, error) { return unnamedFile("") }

func release(*os.File, int64) {}
