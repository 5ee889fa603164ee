// Package canary searches for a secret in the places where it must not be. It also finds one that is only encoded or compressed,
// which is no protection.
package canary

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// In reports whether content holds the secret: as it is, in base64 or hex, or inside a zip file, a gzip file or git's objects.
func In(content []byte, secret string) bool {
	if slices.ContainsFunc(spellings(secret), func(spelling string) bool { return bytes.Contains(content, []byte(spelling)) }) {
		return true
	}
	return slices.ContainsFunc(unpack(content), func(inner []byte) bool { return In(inner, secret) })
}

// spellings has base64 three times, since its letters depend on where in a longer text the secret starts.
func spellings(secret string) []string {
	all := []string{secret, hex.EncodeToString([]byte(secret))}
	for skip := range 3 {
		rest := []byte(secret[skip:])
		whole := rest[:len(rest)/3*3]
		all = append(all, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return all
}

// unpack returns what is compressed in content, as far as it can be read.
func unpack(content []byte) (parts [][]byte) {
	add := func(r io.Reader, err error) {
		if err != nil {
			return
		}
		if part, _ := io.ReadAll(r); len(part) > 0 { // The start of a damaged file counts too.
			parts = append(parts, part)
		}
	}
	add(gzip.NewReader(bytes.NewReader(content)))
	add(zlib.NewReader(bytes.NewReader(content))) // A loose object of git's.
	if archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
		for _, file := range archive.File {
			add(file.Open())
		}
	}
	if bytes.HasPrefix(content, []byte("PACK")) {
		const zlibHeader = 0x78
		for i, b := range content {
			if b == zlibHeader {
				add(zlib.NewReader(bytes.NewReader(content[i:])))
			}
		}
	}
	return parts
}

// Files lists the files under path that hold the secret, and counts those that it has read. Files may come and go meanwhile.
func Files(path, secret string) (found []string, searched int, err error) {
	err = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return unlessGone(err)
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return unlessGone(err)
		}
		searched++
		if In(content, secret) {
			found = append(found, name)
		}
		return nil
	})
	return found, searched, err
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
