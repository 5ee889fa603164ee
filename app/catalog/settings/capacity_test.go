package settings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
)

func TestAFaultInWhatACapacityCountsIsNamed(t *testing.T) {
	const gpus = `counts "quota" { field = "gpus" }`
	for body, want := range map[string]string{
		`total = 1`:                        "it needs kind and field, or a block for each kind",
		`total = 1;kind = "quota"`:         "it needs kind and field",
		`total = 1;kind = "quota";` + gpus: "move kind and field into a counts block",
		`total = 1;` + gpus + `;counts " Quota" { field = "gpus" }`: "twice",
		`total = 1;ignores = ["Quota"];` + gpus:                     "both counts and ignores",
		`total = 1;counts "quota" { field = "gpu" }`:                `capacity "a": counts "quota": field is "gpu"`,
		`total = 1;counts "quota" {;field = "gpus";times = "n";}`:   `times is "n"`,
		`total = 1;counts "quota" {;field = "gpus";unit = "GB";}`:   `unit is "GB"`,
		`total = 1;unit = "Gi";` + gpus:                             `add unit = "Gi"`,
		`total = 1;counts "quota" {;field = "gpus";by = "cpu";}`:    "need totals",

		`totals = { a = 1 };` + gpus:                                                  "the field that picks one",
		`totals = { a = 1 };by = "model";` + gpus:                                     `by is "model"`,
		`totals = { a = 1 };counts "quota" {;field = "gpus";group = "b";}`:            "do not list",
		`totals = { a = 1 };counts "quota" {;field = "gpus";group = "a";by = "cpu";}`: "both by and group",

		`total = 1;unit = "Gi";counts "quota" {;field = "gpus";unit = "";}`:              "<nil>",
		`totals = { A = 1 };by = "model";counts "quota" {;field = "gpus";group = "a ";}`: "<nil>",
	} {
		block := strings.ReplaceAll(`capacity "a" {;`+body+`;}`, ";", "\n")
		if _, _, err := catalogtest.Guarded(t, "quota", block); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", body, err, want)
		}
	}
}

func TestATargetsCapacitiesAndPricesAreCheckedLikeAnEnvironments(t *testing.T) {
	for body, want := range map[string]string{
		`capacity "a" {;kind = "quota";field = "gpus";}`:          `target "eu": capacity "a": it needs total`,
		`capacity "a" {;kind = "quota";field = "gpu";total = 1;}`: `target "eu": capacity "a": field is "gpu"`,
		`price "quota" { monthly = -1 }`:                          `target "eu": price "quota": monthly may not be below 0`,
		`price " Quota" {;monthly = 1;field = "gpu";}`:            `target "eu": price "quota": field is "gpu"`,
	} {
		block := strings.ReplaceAll(`target "eu" {;`+body+`;}`, ";", "\n")
		if _, _, err := catalogtest.Guarded(t, "quota", block); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", body, err, want)
		}
	}
}
