package notify

import (
	"cmp"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/wneessen/go-mail"

	"github.com/sutler-portal/sutler/app/core/request"
)

// SMTP is the smtp block of the server's config file.
type SMTP struct {
	Host     string `hcl:"host"`
	Port     int    `hcl:"port,optional"`
	Security string `hcl:"security,optional"`
	Username string `hcl:"username,optional"`
	Password string `hcl:"password,optional"`
	From     string `hcl:"from"`
	// People, unless false, mails each person their own notices.
	People *bool `hcl:"people,optional"`
}

// Block is a notify block of the server's config file.
type Block struct {
	Name    string   `hcl:"name,label"`
	Mail    []string `hcl:"mail,optional"`
	Slack   *string  `hcl:"slack,optional"`
	Webhook *string  `hcl:"webhook,optional"`
	Secret  string   `hcl:"secret,optional"`

	Topics       []string `hcl:"topics,optional"`
	Environments []string `hcl:"environments,optional"`
	Teams        []string `hcl:"teams,optional"`
	Kinds        []string `hcl:"kinds,optional"`
}

// Targets checks the blocks, and calls nobody. smtp may be nil.
func Targets(smtp *SMTP, blocks []Block, now func() time.Time) (targets []Target, err error) {
	var post *mailer
	if smtp != nil {
		if post, err = smtp.mailer(); err != nil {
			return nil, fmt.Errorf("smtp: %w", err)
		}
		if personal := *post; smtp.People == nil || *smtp.People {
			personal.personal = true
			targets = append(targets, Target{Name: People, Channel: Mail, send: personal.send})
		}
	}
	for _, block := range blocks {
		target, err := block.target(post, now)
		if err == nil && (target.Name == People || slices.ContainsFunc(targets, func(t Target) bool { return t.Name == target.Name })) {
			err = errors.New("that name is taken")
		}
		if err != nil {
			return nil, fmt.Errorf("notify %q: %w", block.Name, err)
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func (s SMTP) mailer() (*mailer, error) {
	m := &mailer{host: strings.TrimSpace(s.Host), from: strings.TrimSpace(s.From), options: []mail.Option{mail.WithTimeout(mailTimeout)}}
	if _, err := netmail.ParseAddress(m.from); err != nil {
		return nil, errors.New(`from must be one address, such as "Sutler <sutler@example.com>"`)
	}
	if m.host == "" || strings.Count(m.host, ":") == 1 || strings.Contains(m.host, "/") {
		return nil, errors.New(`host must be only a name or an address, such as "smtp.example.com"; the port has a setting of its own`)
	}
	security := cmp.Or(request.CleanName(s.Security), map[int]string{465: "tls"}[s.Port], "starttls")
	way, known := map[string]struct {
		option mail.Option
		port   int
	}{
		"starttls": {mail.WithTLSPolicy(mail.TLSMandatory), 587}, "tls": {mail.WithSSL(), 465}, "none": {mail.WithTLSPolicy(mail.NoTLS), 25},
	}[security]
	switch {
	case !known:
		return nil, fmt.Errorf(`security is %q, and must be "starttls", "tls" or "none"`, s.Security)
	case (s.Username == "") != (s.Password == ""):
		return nil, errors.New("give both username and password, or neither")
	case s.Username != "" && security == "none":
		return nil, errors.New(`the password would cross the network in clear; set security to "starttls" or "tls"`)
	case s.Username != "":
		m.options = append(m.options, mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover),
			mail.WithUsername(strings.TrimSpace(s.Username)), mail.WithPassword(strings.TrimRight(s.Password, "\r\n")))
	}
	m.options = append(m.options, way.option, mail.WithPort(cmp.Or(s.Port, way.port)))
	_, err := mail.NewClient(m.host, m.options...)
	return m, err
}

func (b Block) target(post *mailer, now func() time.Time) (t Target, err error) {
	t = Target{Name: request.CleanName(b.Name), Recipients: []string{""}}
	if !request.ValidName(t.Name) {
		return t, errors.New("its name may have up to 40 letters, digits and hyphens")
	}
	if t.Filter, err = b.filter(); err != nil {
		return t, err
	}
	switch mails, slack, webhook := b.Mail != nil, b.Slack != nil, b.Webhook != nil; {
	case b.Secret != "" && !webhook:
		err = errors.New("only a webhook takes a secret")
	case mails && !slack && !webhook && post == nil:
		err = errors.New("mail needs an smtp block")
	case mails && !slack && !webhook:
		t.Channel, t.send = Mail, post.send
		t.Recipients, err = addresses(b.Mail)
	case slack && !mails && !webhook:
		c := chat{strings.TrimSpace(*b.Slack)}
		t.Channel, t.send, err = Slack, c.send, checkURL(c.url)
	case webhook && !mails && !slack:
		h := hook{url: strings.TrimSpace(*b.Webhook), now: now}
		h.signer, err = signer(strings.TrimSpace(b.Secret))
		t.Channel, t.send, err = Webhook, h.send, cmp.Or(checkURL(h.url), err)
	default:
		err = errors.New("give exactly one of mail, slack and webhook")
	}
	return t, err
}

func (b Block) filter() (f Filter, err error) {
	clean := func(setting string, list []string) (names []string) {
		if list != nil && len(list) == 0 {
			err = fmt.Errorf("with no %s it would be told nothing; leave the list out to mean all", setting)
		}
		for _, name := range list {
			names = append(names, request.CleanName(name))
		}
		return names
	}
	f = Filter{Environments: clean("environments", b.Environments), Teams: clean("teams", b.Teams), Kinds: clean("kinds", b.Kinds)}
	for _, name := range clean("topics", b.Topics) {
		topic := request.Topic(strings.NewReplacer("-", "_", " ", "_").Replace(name))
		if f.Topics = append(f.Topics, topic); !slices.Contains(request.Topics, topic) {
			return f, fmt.Errorf("there is no topic %q; choose from %v", name, request.Topics)
		}
	}
	return f, err
}

func addresses(list []string) (all []string, err error) {
	parsed, err := netmail.ParseAddressList(strings.ReplaceAll(strings.Join(list, ","), ";", ","))
	if err != nil {
		return nil, errors.New(`mail must list addresses, such as ["platform@example.com"]`)
	}
	for _, address := range parsed {
		if !slices.ContainsFunc(all, func(other string) bool { return strings.EqualFold(other, address.Address) }) {
			all = append(all, address.Address)
		}
	}
	return all, nil
}

// checkURL does not quote it, since a chat's URL is its password.
func checkURL(text string) error {
	if u, err := url.Parse(text); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return errors.New("its URL must look like https://host/path")
	}
	return nil
}

// minSecret is the shortest key that Standard Webhooks allows, in bytes.
const minSecret = 24

// signer wants the standard's own spelling, so that the same text works in any receiver's library.
func signer(secret string) (*standardwebhooks.Webhook, error) {
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil || len(strings.TrimRight(strings.TrimPrefix(secret, "whsec_"), "="))*3/4 < minSecret {
		return nil, fmt.Errorf("secret must be %d or more random bytes in base64, as `echo whsec_$(openssl rand -base64 32)` prints them", minSecret)
	}
	return signer, nil
}
