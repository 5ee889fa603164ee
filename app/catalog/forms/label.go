package forms

import (
	"slices"
	"strings"
	"unicode"
)

// abbreviations are those that modules' variables are commonly named with.
var abbreviations = strings.Fields(`
	ACL AMI API ARN AWS CIDR CPU DNS GB GiB GPU HTTP HTTPS IAM ID IP IPv4 IPv6 KMS MB OIDC S3 SSH SSL TLS TTL URI URL VM VPC`)

// Label makes a label of an identifier, such as "VPC CIDR" of vpc_cidr.
func Label(identifier string) string {
	words := strings.FieldsFunc(identifier, func(r rune) bool { return r == '_' || r == '-' })
	for i, word := range words {
		singular := strings.TrimSuffix(word, "s")
		if j := slices.IndexFunc(abbreviations, func(a string) bool { return strings.EqualFold(a, word) }); j >= 0 {
			words[i] = abbreviations[j]
		} else if j := slices.IndexFunc(abbreviations, func(a string) bool { return strings.EqualFold(a, singular) }); j >= 0 {
			words[i] = abbreviations[j] + "s"
		}
	}
	label := []rune(strings.Join(words, " "))
	if len(label) == 0 {
		return identifier
	}
	label[0] = unicode.ToUpper(label[0])
	return string(label)
}
