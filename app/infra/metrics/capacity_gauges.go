package metrics

import "github.com/prometheus/client_golang/prometheus"

// Pool is one total of a capacity, in the capacity's own unit. Target and Group may be "".
type Pool struct {
	Environment, Target, Capacity, Group string
	Limit, Allocated, Requested, Free    float64
}

// capacityGauges adds up the pools that have the same labels, since sutler.hcl may give two capacities one name.
func capacityGauges(pools []Pool) []prometheus.Collector {
	labels := []string{"environment", "target", "capacity", "group"}
	limit := gauge("sutler_capacity_limit", "How much of a capacity there is.", labels...)
	allocated := gauge("sutler_capacity_allocated", "How much of a capacity the resources have.", labels...)
	requested := gauge("sutler_capacity_requested", "How much of a capacity open requests would add.", labels...)
	free := gauge("sutler_capacity_free", "How much of a capacity is left for new requests.", labels...)
	for _, p := range pools {
		values := []string{p.Environment, p.Target, p.Capacity, p.Group}
		limit.WithLabelValues(values...).Add(p.Limit)
		allocated.WithLabelValues(values...).Add(p.Allocated)
		requested.WithLabelValues(values...).Add(p.Requested)
		free.WithLabelValues(values...).Add(p.Free)
	}
	return []prometheus.Collector{limit, allocated, requested, free}
}
