package scaffold

import (
	"embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/modules"
)

// offerFiles has a directory for each offer, with the files that it adds. Its sutler.hcl goes at the end of the repo's.
//
//go:embed offers
var offerFiles embed.FS

// standardModules are in every new platform repo.
var standardModules = []string{"s3-bucket", "k8s-quota", "dns-record"}

// offer is a built-in kind or bundle that a new platform repo has only if it is asked for.
type offer struct {
	name string
	// module is "" for a bundle.
	module string
	// needs are other offers, which need none themselves.
	needs []string
}

// offers are in the order in which sutler.hcl gets them.
var offers = []offer{
	{name: "database", module: "postgres-database"},
	{name: "secret", module: "k8s-secret"},
	{name: "bucket-access", module: "s3-bucket-access"},
	{name: "ml-project", needs: []string{"database", "secret"}},
}

// ParseOffers reads the names of offers as a person has typed them, and adds the offers that those need.
func ParseOffers(typed []string) ([]string, error) {
	var all []string
	for _, o := range offers {
		all = append(all, o.name)
	}
	wanted := map[string]bool{}
	for name := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(strings.Join(typed, " "), ",", " "))) {
		i := slices.Index(all, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %s. Every new repo has the kinds bucket, quota and dns", name, strings.Join(all, ", "))
		}
		wanted[name] = true
		for _, needed := range offers[i].needs {
			wanted[needed] = true
		}
	}
	return slices.DeleteFunc(all, func(name string) bool { return !wanted[name] }), nil
}

// addOffers adds the standard modules, and all that the company has chosen to offer besides.
func (f Files) addOffers(company Company) error {
	chosen, err := ParseOffers(company.Offers)
	if err != nil {
		return err
	}
	dirs := slices.Clone(standardModules)
	for _, o := range offers {
		if !slices.Contains(chosen, o.name) {
			continue
		}
		if err := f.addOffer(o, company); err != nil {
			return fmt.Errorf("add %s: %w", o.name, err)
		}
		if o.module != "" {
			dirs = append(dirs, o.module)
		}
	}
	for _, dir := range dirs {
		if err := f.Add(modules.FS, dir, path.Join("modules", dir)); err != nil {
			return err
		}
	}
	return nil
}

func (f Files) addOffer(o offer, company Company) error {
	added := Files{}
	if err := added.Add(offerFiles, path.Join("offers", o.name), "."); err != nil {
		return err
	}
	if err := added.fillTemplates(company); err != nil {
		return err
	}
	added["sutler.hcl"] = slices.Concat(f["sutler.hcl"], added["sutler.hcl"])
	maps.Copy(f, added)
	return nil
}
