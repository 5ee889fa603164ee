package scaffold_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

func TestANewRepoHasOnlyWhatItIsAskedToOffer(t *testing.T) {
	const standard = "dns-record k8s-quota s3-bucket"
	for typed, want := range map[string]string{
		"":                            standard,
		"Database":                    standard + " postgres-database",
		" secret, bucket-access,":     standard + " k8s-secret s3-bucket-access",
		"ml-project":                  standard + " k8s-secret postgres-database",
		"ml-project,database,secret ": standard + " k8s-secret postgres-database",
	} {
		for _, valuesInMaps := range []bool{true, false} {
			company := scaffold.Example()
			company.Offers, company.ValuesInMaps = []string{typed}, valuesInMaps
			files, err := scaffold.For(company)
			if err != nil {
				t.Fatal(err)
			}
			repo, modules := fstest.MapFS{}, map[string]bool{}
			for name, content := range files {
				repo[name] = &fstest.MapFile{Data: content}
				if parts := strings.Split(name, "/"); parts[0] == "modules" {
					modules[parts[1]] = true
				}
			}
			if got := slices.Sorted(maps.Keys(modules)); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
				t.Errorf("%q gives the modules %v, want %s", typed, got, want)
			}
			c, err := catalog.Load(repo)
			if err != nil {
				t.Fatal(err)
			}
			if len(c.Faults()) > 0 || len(c.Kinds) != len(modules) {
				t.Errorf("%q gives %d kinds, and the faults %v", typed, len(c.Kinds), c.Faults())
			}
		}
	}
}

func TestAnUnknownOfferIsNamedWithTheKnownOnes(t *testing.T) {
	_, err := scaffold.ParseOffers([]string{"database", "queue"})
	if err == nil || !strings.Contains(err.Error(), `"queue"`) || !strings.Contains(err.Error(), "ml-project") {
		t.Errorf("got %v", err)
	}
}
