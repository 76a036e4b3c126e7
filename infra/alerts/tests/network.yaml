rule_files: [../network.yaml]
evaluation_interval: 1m

tests:
  - name: one device is down; alerting, dormant and briefly offline ones are not
    interval: 1m
    input_series:
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="A",model="MR46",name="Lobby",status="offline",team="net"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="B",status="alerting"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="C",status="dormant"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="D",status="offline"}', values: 1x3 stale}
      - {series: 'meraki_network_info{org_id="1",network_id="N1",network_name="Depot",job="a"}', values: 1x20}
      - {series: 'meraki_network_info{org_id="1",network_id="N1",network_name="Depot",job="b"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: MerakiDeviceDown}
      - {eval_time: 5m, alertname: MerakiNetworkDown}
      - eval_time: 5m
        alertname: MerakiDeviceDown
        exp_alerts:
          - exp_labels: {severity: warning, org_id: "1", network_id: N1, serial: A, model: MR46, team: net}
            exp_annotations: {summary: MR46 A is offline., device: Lobby, network: Depot}

  - name: a whole site is one alert, whatever other sites do
    interval: 1m
    input_series:
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="A",name="a",status="offline"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="B",name="b",status="offline"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="C",status="dormant"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N2",serial="D",status="online"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N3",serial="E",status="dormant"}', values: 1x20}
      - {series: 'meraki_network_info{org_id="1",network_id="N1",network_name="Depot"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: MerakiDeviceDown}
      - eval_time: 5m
        alertname: MerakiNetworkDown
        exp_alerts:
          - exp_labels: {severity: critical, org_id: "1", network_id: N1}
            exp_annotations: {summary: No device of network N1 is reachable (2 offline)., network: Depot}

  - name: failed and unplugged uplinks, but not unused ones or those of an offline device
    interval: 1m
    input_series:
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan1",status="active"}', values: 1 stale}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan1",status="not connected"}', values: _ 1x4 stale}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan1",status="connecting"}', values: _x6 1x20}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan2",status="not connected"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{serial="B",interface="wan1",status="failed"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{serial="C",interface="wan1",status="failed"}', values: 1x20}
      - {series: 'meraki_mg_uplink_status_info{serial="G",interface="cellular",status="failed",ip="192.0.2.1"}', values: 1x20}
      - {series: 'meraki_device_status_info{serial="A",name="Edge",status="online"}', values: 1x20}
      - {series: 'meraki_device_status_info{serial="C",status="offline"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: MerakiUplinkDown}
      - eval_time: 11m
        alertname: MerakiUplinkDown
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, interface: wan1}
            exp_annotations: {summary: Uplink wan1 of A is down., device: Edge, network: ""}
          - exp_labels: {severity: warning, serial: B, interface: wan1}
            exp_annotations: {summary: Uplink wan1 of B is down., device: "", network: ""}
          - exp_labels: {severity: warning, serial: G, interface: cellular}
            exp_annotations: {summary: Uplink cellular of G is down., device: "", network: ""}

  - name: lasting loss on an active uplink, but not two bad polls or a failed uplink
    interval: 1m
    input_series:
      - {series: 'meraki_mx_uplink_loss_percent{serial="A",interface="wan1"}', values: 12.5x20}
      - {series: 'meraki_mx_uplink_loss_percent{serial="A",interface="wan2"}', values: 100x20}
      - {series: 'meraki_mx_uplink_loss_percent{serial="B",interface="wan1"}', values: 40x9 5x10}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan1",status="active"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan2",status="failed"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{serial="B",interface="wan1",status="active"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: MerakiUplinkLossy}
      - eval_time: 15m
        alertname: MerakiUplinkLossy
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, interface: wan1}
            exp_annotations: {summary: Uplink wan1 of A is losing 12.5% of probes., device: "", network: ""}

  - name: a hub is one alert, and a site that is down is not a VPN fault
    interval: 1m
    input_series:
      - {series: 'meraki_mx_vpn_peer_status{network_id="N1",peer_network_id="HUB"}', values: 0x20}
      - {series: 'meraki_mx_vpn_peer_status{network_id="N2",peer_network_id="HUB"}', values: 0x20}
      - {series: 'meraki_mx_vpn_peer_status{network_id="DARK",peer_network_id="HUB"}', values: 0x20}
      - {series: 'meraki_mx_vpn_peer_status{network_id="N1",peer_network_id="DARK"}', values: 0x20}
      - {series: 'meraki_mx_vpn_peer_status{network_id="N1",peer_network_id="N2"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N1",status="online"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N2",status="online"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="DARK",status="offline"}', values: 1x20}
      - {series: 'meraki_network_info{network_id="HUB",network_name="Head office"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: MerakiVPNPeerDown}
      - eval_time: 15m
        alertname: MerakiVPNPeerDown
        exp_alerts:
          - exp_labels: {severity: warning, peer_network_id: HUB}
            exp_annotations: {summary: VPN peer HUB is unreachable from 2 network(s)., network: Head office}

  - name: water fires at once, with no names to be had, and outlasts the sensor
    interval: 1m
    input_series:
      - {series: 'meraki_mt_water_detected{serial="W"}', values: 0 0 1 stale}
    alert_rule_test:
      - {eval_time: 1m, alertname: MerakiWaterDetected}
      - eval_time: 2m
        alertname: MerakiWaterDetected
        exp_alerts: &wet
          - exp_labels: {severity: critical, serial: W}
            exp_annotations: {summary: Sensor W detects water., device: "", network: ""}
      - {eval_time: 15m, alertname: MerakiWaterDetected, exp_alerts: *wet}
      - {eval_time: 20m, alertname: MerakiWaterDetected}

  - name: expiring licences are one alert for each organization
    interval: 1m
    input_series:
      - {series: 'meraki_org_licenses_expiring{org_id="1",license_type="MR"}', values: 40x20}
      - {series: 'meraki_org_licenses_expiring{org_id="1",license_type="MT"}', values: 2x20}
      - {series: 'meraki_org_licenses_expiring{org_id="2",license_type="MR"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: MerakiLicensesExpiring}
      - eval_time: 15m
        alertname: MerakiLicensesExpiring
        exp_alerts:
          - exp_labels: {severity: warning, org_id: "1"}
            exp_annotations: {summary: 42 licence(s) of organization 1 expire within the warning period.}
