package endpoints

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/printable"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/usage"
)

var notInName = regexp.MustCompile(`[^A-Z0-9_]`)

// dotenv writes lines that a POSIX shell can source: no value is ever expanded or run. The parts of
// a name are joined by two underscores, since one stands for a hyphen.
func dotenv(list []request.Resource, prefix func(request.ResourceID) []string) (out []byte, err error) {
	sources := map[string]string{}
	escaped := false
	for _, r := range list {
		for _, output := range r.Outputs {
			name := variableName(append(prefix(r.ID), output.Name))
			source := output.Name + " of " + r.ID.String()
			if other, taken := sources[name]; taken {
				return nil, fault.Conflict("The outputs %s and %s would both be named %s. Use JSON instead.", other, source, name)
			}
			sources[name] = source
			text := printable.Text(output.Text())
			escaped = escaped || text != output.Text()
			out = fmt.Appendf(out, "%s=%s\n", name, quote(text))
		}
	}
	if escaped {
		out = append([]byte("# A value holds a control character, which is spelt out here. The JSON format has the exact value.\n"), out...)
	}
	if bytes.Contains(out, []byte("${")) { // That library expands it whatever the quotes.
		out = append([]byte("# A value holds a dollar sign and a brace. With python-dotenv, pass interpolate=False.\n"), out...)
	}
	return out, nil
}

// variableName makes the name of an environment variable, which cannot start with a digit.
func variableName(parts []string) string {
	name := notInName.ReplaceAllString(strings.ToUpper(strings.Join(parts, "__")), "_")
	if name[0] <= '9' {
		return "_" + name
	}
	return name
}

var doubleQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")

// quote writes a value so that both a shell and dotenv libraries read it back. The libraries do not know the shell's way
// to put ' inside single quotes, and some read a backslash there as an escape.
func quote(text string) string {
	switch {
	case strings.HasSuffix(text, `\`):
		// Those libraries would take the closing quote for an escaped one, and read on into the next value.
		// A shell drops this continued line's end, and they at worst keep it.
		return `"` + doubleQuoted.Replace(text) + "\\\n\""
	case strings.ContainsAny(text, `'\`):
		return `"` + doubleQuoted.Replace(text) + `"`
	}
	return usage.ShellWord(text)
}
