package sandbox

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// putSetting changes a bucket's expiry or versioning as an S3 client asks, behind the provider's back.
func (s *Sandbox) putSetting(name string, body io.Reader, lifecycle bool) error {
	var given struct {
		Status string `xml:"Status"`
		Days   *int   `xml:"Rule>Expiration>Days"`
	}
	if err := xml.NewDecoder(body).Decode(&given); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	bucket, _ := lookup[Bucket](s, BucketType, name)
	bucket.Name = name
	if lifecycle {
		bucket.LifecycleDays = given.Days
	} else {
		bucket.Versioning = given.Status == "Enabled"
	}
	attributes, err := json.Marshal(bucket)
	if err != nil {
		return err
	}
	return s.save(BucketType, name, attributes)
}

// SuspendVersioning switches a bucket's versioning off, behind the provider's back.
func (s *Sandbox) SuspendVersioning(name string) error {
	const suspended = "<VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>"
	return s.putSetting(name, strings.NewReader(suspended), false)
}
