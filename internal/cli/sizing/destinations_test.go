package sizing_test

import (
	"testing"

	"meraki-collector/internal/cli/sizing"
)

func TestTwoReceiversAreBothPriced(t *testing.T) {
	const remoteWrite, otlp = "REMOTE_WRITE__URL=https://prometheus-prod-01.grafana.net/api/prom/push", "OTLP__ENDPOINT=https://otlp-gateway.grafana.net/otlp"
	first := sizing.Estimate(input(t, office, remoteWrite)).Cost
	second := sizing.Estimate(input(t, office, otlp)).Cost
	both := sizing.Estimate(input(t, office, remoteWrite, otlp)).Cost
	if second.PricedAs != sizing.Grafana || second.Egress == 0 || second.Egress >= first.Egress {
		t.Errorf("OTLP alone costs %+v, and remote write %+v", second, first)
	}
	near(t, "egress", both.Egress, first.Egress+second.Egress, 0.03)
	near(t, "receivers", both.Receiver, first.Receiver+second.Receiver, 0.01)
}
