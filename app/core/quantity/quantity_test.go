package quantity_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/core/quantity"
)

func TestADifferenceIsExactAndKeepsItsUnit(t *testing.T) {
	for _, tt := range [][3]string{
		{"12", "8", "4"}, {"0.3", "0.1", "0.2"}, {"1", "500m", "0.5"}, {"1500m", "1", "500m"}, {"2000", "1k", "1000"}, {"64Gi", "32 Gi", "32Gi"},
		{"1Ti", "32Gi", "992Gi"}, {"2G", "500M", "1500M"}, {"8Gi", "1Ti", "0Gi"}, {"12345678901234567891", "1", "12345678901234567890"},
	} {
		a, okA := quantity.Parse(tt[0])
		b, okB := quantity.Parse(tt[1])
		if got := a.SubFloor(b).String(); !okA || !okB || got != tt[2] {
			t.Errorf("%s less %s is %s, want %s", tt[0], tt[1], got, tt[2])
		}
	}
	for _, text := range []string{"", "-1", "1,000", "1e3", "8 GPUs", "1gi", "true"} {
		if _, ok := quantity.Parse(text); ok {
			t.Errorf("%q is taken for an amount", text)
		}
	}
}
