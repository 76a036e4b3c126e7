package groups_test

import "testing"

func TestWirelessDataRatesAreKilobits(t *testing.T) {
	newJobBench(t, "").withDevices(accessPointIn("N_1", "AP1", "")).
		poll("nh_data_rates", "N_1", `[{"downloadKbps":158837,"uploadKbps":8}]`).
		want("network_wireless_download_bytes_per_second", "19854625").
		want("network_wireless_upload_bytes_per_second", "1000")
}

func TestTrafficKilobyteIs1024Bytes(t *testing.T) {
	b := newJobBench(t, "")
	b.pollOrg("org_client_overview", `{"usage":{"overall":{"total":3,"downstream":2,"upstream":1}}}`).
		want("org_usage_total_bytes", "3072").want("org_usage_downstream_bytes", "2048").want("org_usage_upstream_bytes", "1024")
	b.poll("clients_list", "N_1", `[{"id":"k1","usage":{"sent":1,"recv":2}}]`).
		want("client_usage_total_bytes", "k1 3072").want("client_usage_recv_bytes", "k1 2048").want("client_usage_sent_bytes", "k1 1024")
	b.poll("clients_app_usage", "N_1/k1", `[{"clientId":"k1","applicationUsage":[{"application":"A","sent":1,"received":2}]}]`).
		want("client_application_usage_total_bytes", "k1 a 3072").
		want("client_application_usage_recv_bytes", "k1 a 2048").
		want("client_application_usage_sent_bytes", "k1 a 1024")

	// The port's two figures agree only at 1,024: 9,395,163,136 bytes in an hour are 2,609,768 a second.
	port := newWiredBench(t).poll("ms_port_usage/usage", "S1", `[{"serial":"S1","ports":[{"portId":"1","intervals":[
		{"startTs":"2029-12-31T23:00:00Z","endTs":"2030-01-01T00:00:00Z",
		 "data":{"usage":{"upstream":9174964}},"bandwidth":{"usage":{"upstream":20878.2}}}]}]}]`)
	wantByDevice(port, "ms_port_usage_bytes", "tx 1 S1 9395163136")
	wantByDevice(port, "ms_port_traffic_bytes_per_second", "tx 1 S1 2609775")
}
