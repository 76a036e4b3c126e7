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
      - {series: 'meraki_org_info{org_id="1",org_name="Shops"}', values: 1x20}
      - {series: 'meraki_device_status_info{org_id="1",network_id="N1",serial="S2",name="Closet",status="online"}', values: 1x20}
      - {series: 'meraki_ms_port_neighbor_info{serial="S1",port_id="3",neighbor_serial="A"}', values: 1 stale}
      - {series: 'meraki_ms_port_neighbor_info{serial="S2",port_id="7",neighbor_serial="A"}', values: _ 1x2}
      - {series: 'meraki_ms_port_neighbor_info{serial="S3",port_id="49",neighbor_serial="A"}', values: 1x20}
      - {series: 'meraki_ms_port_uplink{serial="S3",port_id="49"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: MerakiDeviceDown}
      - {eval_time: 5m, alertname: MerakiNetworkDown}
      - eval_time: 5m
        alertname: MerakiDeviceDown
        exp_alerts:
          - exp_labels: {severity: warning, org_id: "1", network_id: N1, serial: A, model: MR46, team: net}
            exp_annotations: {summary: MR46 A is offline., device: Lobby, network: Depot, organization: Shops, connected_to: Closet (S2) port 7}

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
            exp_annotations: {summary: No device of network N1 is reachable (2 offline)., network: Depot, organization: ""}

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
            exp_annotations: {summary: Uplink wan1 of A is down., device: Edge, network: "", organization: ""}
          - exp_labels: {severity: warning, serial: B, interface: wan1}
            exp_annotations: {summary: Uplink wan1 of B is down., device: "", network: "", organization: ""}
          - exp_labels: {severity: warning, serial: G, interface: cellular}
            exp_annotations: {summary: Uplink cellular of G is down., device: "", network: "", organization: ""}

  - name: lasting loss on an active uplink, but not two bad polls or a failed uplink
    interval: 1m
    input_series:
      - {series: 'meraki_mx_uplink_loss_mean_percent{serial="A",interface="wan1"}', values: 12.5x20}
      - {series: 'meraki_mx_uplink_loss_mean_percent{serial="A",interface="wan2"}', values: 100x20}
      - {series: 'meraki_mx_uplink_loss_mean_percent{serial="B",interface="wan1"}', values: 40x9 5x10}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan1",status="active"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan2",status="failed"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{serial="B",interface="wan1",status="active"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: MerakiUplinkLossy}
      - eval_time: 15m
        alertname: MerakiUplinkLossy
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, interface: wan1}
            exp_annotations: {summary: Uplink wan1 of A is losing 12.5% of probes., device: "", network: "", organization: ""}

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
            exp_annotations: {summary: VPN peer HUB is unreachable from 2 network(s)., network: Head office, organization: ""}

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
            exp_annotations: {summary: Sensor W detects water., device: "", network: "", organization: ""}
      - {eval_time: 15m, alertname: MerakiWaterDetected, exp_alerts: *wet}
      - {eval_time: 20m, alertname: MerakiWaterDetected}

  - name: a member of a stack that is otherwise up
    interval: 1m
    input_series:
      - {series: 'meraki_ms_stack_member_status{stack_id="1",serial="A",role="active"}', values: 1x20}
      - {series: 'meraki_ms_stack_member_status{stack_id="1",serial="B",role="standby"}', values: 0x20}
      - {series: 'meraki_ms_stack_member_status{stack_id="2",serial="C"}', values: 0x20}
      - {series: 'meraki_ms_stack_member_status{stack_id="2",serial="D"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: MerakiStackMemberDown}
      - eval_time: 5m
        alertname: MerakiStackMemberDown
        exp_alerts:
          - exp_labels: {severity: warning, stack_id: "1", serial: B}
            exp_annotations: {summary: Switch B has dropped out of stack 1., organization: "", network: "", device: ""}

  - name: a dead and a pulled supply, but not an empty slot or an offline device
    interval: 1m
    input_series:
      - {series: 'meraki_ms_power_supply_status{serial="A",slot="1",psu_serial="P1",status="connected"}', values: 1x20}
      - {series: 'meraki_ms_power_supply_status{serial="A",slot="2",status="not connected"}', values: 1x20}
      - {series: 'meraki_mx_power_supply_status{serial="B",slot="1",psu_serial="P2",status="powering"}', values: 1 stale}
      - {series: 'meraki_mx_power_supply_status{serial="B",slot="1",status="not connected"}', values: _ 1x20}
      - {series: 'meraki_ms_power_supply_status{serial="C",slot="1",psu_serial="P3",status="connected"}', values: 1x20}
      - {series: 'meraki_device_status_info{serial="C",status="offline"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: MerakiPowerSupplyDown}
      - eval_time: 11m
        alertname: MerakiPowerSupplyDown
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, slot: "1"}
            exp_annotations: {summary: Power supply 1 of A gives no power., organization: "", network: "", device: ""}
          - exp_labels: {severity: warning, serial: B, slot: "1"}
            exp_annotations: {summary: Power supply 1 of B gives no power., organization: "", network: "", device: ""}

  - name: Meraki's critical alerts, but not of a device that is or just was offline, nor of a dark site
    interval: 1m
    input_series:
      - {series: 'meraki_alerts_by_device{network_id="N1",serial="A",alert_type="fan",severity="critical"}', values: 1x20}
      - {series: 'meraki_alerts_by_device{network_id="N1",serial="A",alert_type="dns",severity="warning"}', values: 1x20}
      - {series: 'meraki_alerts_by_device{network_id="N1",serial="B",alert_type="unreachable",severity="critical"}', values: 1x20}
      - {series: 'meraki_alerts_by_device{network_id="N2",alert_type="outage",severity="critical"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N1",serial="A",name="Core",status="online"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N1",serial="B",status="offline"}', values: 1 stale}
      - {series: 'meraki_device_status_info{network_id="N2",serial="C",status="offline"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: MerakiCriticalAlert}
      - eval_time: 10m
        alertname: MerakiCriticalAlert
        exp_alerts:
          - exp_labels: {severity: critical, network_id: N1, serial: A, alert_type: fan}
            exp_annotations: {summary: "Meraki has a critical alert open: fan.", device: Core, organization: "", network: ""}

  - name: an uplink that is down 7 minutes in every 12, but not one outage or a change between active and ready
    interval: 1m
    input_series:
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan1",status="active"}', values: 1 stale _x6 1x4 stale _x6 1x4}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan1",status="failed"}', values: _ 1x6 stale _x4 1x6 stale}
      - {series: 'meraki_mx_uplink_info{serial="B",interface="wan1",status="active"}', values: 1 stale _x6 1x20}
      - {series: 'meraki_mx_uplink_info{serial="B",interface="wan1",status="failed"}', values: _ 1x6 stale}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan2",status="ready"}', values: 1 stale _x6 1x4 stale _x6 1x4}
      - {series: 'meraki_mx_uplink_info{serial="A",interface="wan2",status="active"}', values: _ 1x6 stale _x4 1x6 stale}
    alert_rule_test:
      - {eval_time: 12m, alertname: MerakiUplinkFlapping}
      - {eval_time: 19m, alertname: MerakiUplinkDown}
      - eval_time: 22m
        alertname: MerakiUplinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, interface: wan1}
            exp_annotations: {summary: Uplink wan1 of A has gone down or come up 4 times in an hour., organization: "", network: "", device: ""}

  - name: a spare that has taken over from a dead primary, but not one that is active beside it
    interval: 1m
    input_series:
      - {series: 'meraki_mx_ha_role{network_id="N1",serial="A"}', values: 1x20}
      - {series: 'meraki_mx_ha_role{network_id="N1",serial="B"}', values: 2x20}
      - {series: 'meraki_mx_uplink_info{network_id="N1",serial="A",status="active"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{network_id="N1",serial="B",status="active"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N1",serial="A",status="offline"}', values: _x5 1x15}
    alert_rule_test:
      - {eval_time: 9m, alertname: MerakiApplianceFailover}
      - eval_time: 10m
        alertname: MerakiApplianceFailover
        exp_alerts:
          - exp_labels: {severity: warning, network_id: N1, serial: B}
            exp_annotations: {summary: The spare appliance B is carrying the traffic., organization: "", network: "", device: ""}

  - name: a poor tunnel, but not a poor second path or an unreachable peer
    interval: 1m
    input_series:
      - {series: 'meraki_mx_vpn_stats_avg_mos{network_id="N1",peer_network_id="P1",sender_uplink="wan1",receiver_uplink="wan1"}', values: 2.9x20}
      - {series: 'meraki_mx_vpn_stats_avg_mos{network_id="N1",peer_network_id="P1",sender_uplink="wan2",receiver_uplink="wan1"}', values: 4.4x20}
      - {series: 'meraki_mx_vpn_stats_avg_mos{network_id="N1",peer_network_id="P2",sender_uplink="wan1",receiver_uplink="wan1"}', values: 4.2x20}
      - {series: 'meraki_mx_vpn_stats_avg_mos{network_id="N1",peer_network_id="P2",sender_uplink="wan1",receiver_uplink="wan2"}', values: 2x20}
      - {series: 'meraki_mx_vpn_stats_avg_mos{network_id="N1",peer_network_id="P3",sender_uplink="wan1",receiver_uplink="wan1"}', values: 1x20}
      - {series: 'meraki_mx_vpn_peer_status{network_id="N1",peer_network_id="P3"}', values: 0x20}
      - {series: 'meraki_mx_uplink_info{network_id="N1",serial="A",interface="wan1",status="active"}', values: 1x20}
      - {series: 'meraki_mx_uplink_info{network_id="N1",serial="A",interface="wan2",status="ready"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N1",serial="A",name="Edge",status="online"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: MerakiVPNQualityPoor}
      - eval_time: 15m
        alertname: MerakiVPNQualityPoor
        exp_alerts:
          - exp_labels: {severity: warning, network_id: N1}
            exp_annotations: {summary: Calls from network N1 to 1 VPN peer(s) score under 3.5., device: Edge, organization: "", network: ""}

  - name: a new and an edited firewall rule, but no other change
    interval: 1m
    input_series:
      - {series: 'meraki_mx_firewall_rules{network_id="N1",rule_type="L3"}', values: 11x2 12x40}
      - {series: 'meraki_org_configuration_changes_total{network_id="N1",page="Firewall"}', values: _x2 0 1x40}
      - {series: 'meraki_org_configuration_changes_total{network_id="N2",page="Firewall"}', values: _x2 0 1x40}
      - {series: 'meraki_org_configuration_changes_total{network_id="N3",page="Switch ports"}', values: _x2 0 1x40}
    alert_rule_test:
      - {eval_time: 2m, alertname: MerakiFirewallChanged}
      - eval_time: 3m
        alertname: MerakiFirewallChanged
        exp_alerts:
          - exp_labels: {severity: info, network_id: N1}
            exp_annotations: {summary: Firewall rules were changed in the last 30 minutes., organization: "", network: "", device: ""}
          - exp_labels: {severity: info, network_id: N2}
            exp_annotations: {summary: Firewall rules were changed in the last 30 minutes., organization: "", network: "", device: ""}
      - {eval_time: 35m, alertname: MerakiFirewallChanged}

  - name: an uplink port that is down and has lost its mark, but not an access port, a disabled one or an offline switch
    interval: 1m
    input_series:
      - {series: 'meraki_ms_port_status{serial="A",port_id="49"}', values: 0x20}
      - {series: 'meraki_ms_port_uplink{serial="A",port_id="49"}', values: 1 stale}
      - {series: 'meraki_ms_port_status{serial="A",port_id="1"}', values: 0x20}
      - {series: 'meraki_ms_port_status{serial="A",port_id="50"}', values: 0x20}
      - {series: 'meraki_ms_port_uplink{serial="A",port_id="50"}', values: 1x20}
      - {series: 'meraki_ms_port_disabled{serial="A",port_id="50"}', values: 1x20}
      - {series: 'meraki_ms_port_status{serial="B",port_id="49"}', values: 0x20}
      - {series: 'meraki_ms_port_uplink{serial="B",port_id="49"}', values: 1x20}
      - {series: 'meraki_device_status_info{serial="B",status="offline"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: MerakiUplinkPortDown}
      - eval_time: 10m
        alertname: MerakiUplinkPortDown
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, port_id: "49"}
            exp_annotations: {summary: Uplink port 49 of A is down., organization: "", network: "", device: ""}

  - name: ports that flap by the event log or by their status, but not one bounce or an offline switch
    interval: 1m
    input_series:
      - {series: 'meraki_ms_port_link_changes_total{serial="A",port_id="49"}', values: 0 4x30}
      - {series: 'meraki_ms_port_link_changes_total{serial="A",port_id="50"}', values: 0 2x30}
      - {series: 'meraki_ms_port_link_changes_total{serial="A",port_id="1"}', values: 0 8x30}
      - {series: 'meraki_ms_port_link_changes_total{serial="A",port_id="2"}', values: 0 30x30}
      - {series: 'meraki_ms_port_link_changes_total{serial="C",port_id="49"}', values: 0 30x30}
      - {series: 'meraki_ms_port_link_changes_total{serial="C",port_id="2"}', values: 0 30x30}
      - {series: 'meraki_ms_port_status{serial="B",port_id="49",link_speed="1 Gbps"}', values: 1x4 stale _x4 1x4 stale}
      - {series: 'meraki_ms_port_status{serial="B",port_id="49"}', values: _x5 0x4 stale _x4 0x15}
      - {series: 'meraki_ms_port_uplink{serial="A",port_id="49"}', values: 1x30}
      - {series: 'meraki_ms_port_uplink{serial="A",port_id="50"}', values: 1x30}
      - {series: 'meraki_ms_port_uplink{serial="B",port_id="49"}', values: 1x30}
      - {series: 'meraki_ms_port_uplink{serial="C",port_id="49"}', values: 1x30}
      - {series: 'meraki_device_status_info{serial="C",status="offline"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: MerakiUplinkPortFlapping}
      - {eval_time: 5m, alertname: MerakiPortFlapping}
      - eval_time: 20m
        alertname: MerakiUplinkPortFlapping
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, port_id: "49"}
            exp_annotations: {summary: Uplink port 49 of A keeps losing its link., organization: "", network: "", device: ""}
          - exp_labels: {severity: warning, serial: B, port_id: "49"}
            exp_annotations: {summary: Uplink port 49 of B keeps losing its link., organization: "", network: "", device: ""}
      - eval_time: 20m
        alertname: MerakiPortFlapping
        exp_alerts:
          - exp_labels: {severity: info, serial: A, port_id: "2"}
            exp_annotations: {summary: Port 2 of A keeps losing its link., organization: "", network: "", device: ""}

  - name: port events that cannot be read
    interval: 1m
    input_series:
      - {series: 'meraki_ms_port_unreadable_events_total{network_id="N1"}', values: 0x5 3x5}
    alert_rule_test:
      - {eval_time: 5m, alertname: MerakiPortEventsUnreadable}
      - eval_time: 6m
        alertname: MerakiPortEventsUnreadable
        exp_alerts:
          - exp_labels: {severity: warning, network_id: N1}
            exp_annotations: {summary: "Some port events of network N1 cannot be read, so a flapping port may go unseen.", organization: "", network: ""}

  - name: lasting CRC errors, but not a few or one bad poll
    interval: 1m
    input_series:
      - {series: 'meraki_ms_port_packets_crcerrors_count{serial="A",port_id="1",direction="total"}', values: 250x30}
      - {series: 'meraki_ms_port_packets_crcerrors_count{serial="A",port_id="1",direction="recv"}', values: 250x30}
      - {series: 'meraki_ms_port_packets_crcerrors_count{serial="A",port_id="2",direction="total"}', values: 3x30}
      - {series: 'meraki_ms_port_packets_crcerrors_count{serial="A",port_id="3",direction="total"}', values: 250x14 0x15}
    alert_rule_test:
      - {eval_time: 19m, alertname: MerakiPortCRCErrors}
      - eval_time: 20m
        alertname: MerakiPortCRCErrors
        exp_alerts:
          - exp_labels: {severity: warning, serial: A, port_id: "1"}
            exp_annotations: {summary: Port 1 of A has 250 CRC errors in 5 minutes., organization: "", network: "", device: ""}

  - name: an SSID that many cannot join, but not a small share or a few clients
    interval: 1m
    input_series:
      - {series: 'meraki_mr_ssid_clients_failed_count{network_id="N1",ssid="0",ssid_name="Staff"}', values: 20x30}
      - {series: 'meraki_mr_ssid_clients_seen_count{network_id="N1",ssid="0",ssid_name="Staff"}', values: 50x30}
      - {series: 'meraki_mr_ssid_clients_failed_count{network_id="N1",ssid="1"}', values: 20x30}
      - {series: 'meraki_mr_ssid_clients_seen_count{network_id="N1",ssid="1"}', values: 500x30}
      - {series: 'meraki_mr_ssid_clients_failed_count{network_id="N1",ssid="2"}', values: 2x30}
      - {series: 'meraki_mr_ssid_clients_seen_count{network_id="N1",ssid="2"}', values: 2x30}
      - {series: 'meraki_mr_connection_stats_count{network_id="N1",serial="A",stat_type="auth"}', values: 40x30}
      - {series: 'meraki_mr_connection_stats_count{network_id="N1",serial="B",stat_type="success"}', values: 90x30}
      - {series: 'meraki_device_status_info{network_id="N1",serial="A",name="Lobby",status="online"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 19m, alertname: MerakiWirelessConnectionsFailing}
      - eval_time: 20m
        alertname: MerakiWirelessConnectionsFailing
        exp_alerts:
          - exp_labels: {severity: warning, network_id: N1, ssid: "0", ssid_name: Staff}
            exp_annotations: {summary: 40% of the clients of SSID Staff fail to connect., device: Lobby, organization: "", network: ""}

  - name: a hot sensor, and Meraki's sensor alerts other than water
    interval: 1m
    input_series:
      - {series: 'meraki_mt_temperature_celsius{network_id="N1",serial="A"}', values: 22 48x20}
      - {series: 'meraki_mt_temperature_celsius{network_id="N1",serial="B"}', values: 35x20}
      - {series: 'meraki_mt_alerting_sensors_count{network_id="N1",metric="temperature"}', values: 0 1x20}
      - {series: 'meraki_mt_alerting_sensors_count{network_id="N1",metric="water"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N1",serial="A",device_type="MT",name="Rack",status="online"}', values: 1x20}
      - {series: 'meraki_device_status_info{network_id="N1",serial="B",device_type="MT",name="Attic",status="online"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 0m, alertname: MerakiSensorAlert}
      - eval_time: 1m
        alertname: MerakiSensorAlert
        exp_alerts:
          - exp_labels: {severity: warning, network_id: N1, metric: temperature}
            exp_annotations: {summary: 1 sensor(s) are outside their alert profile for temperature., device: "Attic, Rack", organization: "", network: ""}
      - {eval_time: 5m, alertname: MerakiTemperatureHigh}
      - eval_time: 6m
        alertname: MerakiTemperatureHigh
        exp_alerts:
          - exp_labels: {severity: warning, network_id: N1, serial: A}
            exp_annotations: {summary: Sensor A reads 48 °C., device: Rack, organization: "", network: ""}

  - name: licences are one alert for each organization, with the date; the clock starts on 1970-01-01
    interval: 1m
    input_series:
      - {series: 'meraki_org_licenses_expiring{org_id="1",license_type="MR"}', values: 40x20}
      - {series: 'meraki_org_licenses_expiring{org_id="1",license_type="MT"}', values: 2x20}
      - {series: 'meraki_org_license_expiry_timestamp_seconds{org_id="1",license_type="All"}', values: 1641600x20}
      - {series: 'meraki_org_licenses_expiring{org_id="2",license_type="MR"}', values: 0x20}
      - {series: 'meraki_org_licenses_expiring{org_id="3",license_type="MR"}', values: 5x20}
      - {series: 'meraki_org_license_expiry_timestamp_seconds{org_id="3",license_type="All"}', values: 600x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: MerakiLicensesExpiring}
      - eval_time: 15m
        alertname: MerakiLicensesExpiring
        exp_alerts:
          - exp_labels: {severity: warning, org_id: "1"}
            exp_annotations: {summary: 42 licence(s) of organization 1 expire within the warning period., expires: "1970-01-20", days_left: "18", organization: ""}
      - {eval_time: 10m, alertname: MerakiLicensesExpired}
      - eval_time: 11m
        alertname: MerakiLicensesExpired
        exp_alerts:
          - exp_labels: {severity: critical, org_id: "3"}
            exp_annotations: {summary: A licence of organization 3 that is still needed expired on 1970-01-01., organization: ""}
