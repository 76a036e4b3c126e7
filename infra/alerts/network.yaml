# Alerts about the networks. docs/dashboards.md explains each one.
#
# Names are looked up in annotations and not joined in, so a missing or changed
# name never hides an alert or restarts it. Every expression keeps the labels
# that REMOTE_WRITE__LABELS adds, for routing.
groups:
  - name: meraki-network
    interval: 1m
    rules:
      # meraki_device_up is also 0 for devices that are alerting or dormant, so these use the status.
      - alert: MerakiNetworkDown
        expr: |
          count without (serial, name, model, device_type, status) (meraki_device_status_info{status="offline"})
          unless on (org_id, network_id) meraki_device_status_info{status=~"online|alerting"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No device of network {{ $labels.network_id }} is reachable ({{ $value }} offline)."
          network: &network >-
            {{ with printf "meraki_network_info{network_id=%q}" $labels.network_id | query }}{{ . | first | label "network_name" }}{{ end }}

      # A site that loses power is one alert, above, and not one for each device.
      - alert: MerakiDeviceDown
        expr: |
          max without (name, status) (meraki_device_status_info{status="offline"})
          and on (org_id, network_id) meraki_device_status_info{status=~"online|alerting"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} {{ $labels.serial }} is offline."
          network: *network
          device: &device >-
            {{ with printf "meraki_device_status_info{serial=%q}" $labels.serial | query }}{{ . | first | label "name" }}{{ end }}

      # "not connected" is also the status of a port that was never used, so it
      # counts only if the uplink worked in the last day. 10m is two polls.
      - alert: MerakiUplinkDown
        expr: |
          max without (status, apn, connection_type, ip, provider, roaming_status, signal_type) (
            {__name__=~"meraki_mx_uplink_info|meraki_mg_uplink_status_info", status="failed"}
            or (
              {__name__=~"meraki_mx_uplink_info|meraki_mg_uplink_status_info", status=~"not connected|connecting"}
              and on (org_id, serial, interface)
              last_over_time({__name__=~"meraki_mx_uplink_info|meraki_mg_uplink_status_info", status=~"active|ready"}[1d])
            )
          )
          unless on (org_id, serial) meraki_device_status_info{status=~"offline|dormant"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Uplink {{ $labels.interface }} of {{ $labels.serial }} is down."
          network: *network
          device: *device

      # Only uplinks in use: a failed one loses everything, and has its own alert.
      - alert: MerakiUplinkLossy
        expr: |
          meraki_mx_uplink_loss_percent > 5
          and on (org_id, serial, interface) meraki_mx_uplink_info{status="active"}
          unless on (org_id, serial) meraki_device_status_info{status=~"offline|dormant"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Uplink {{ $labels.interface }} of {{ $labels.serial }} is losing {{ $value | humanize }}% of probes."
          network: *network
          device: *device

      # One alert for each peer, so a hub that fails is not one for each spoke.
      # Networks that are wholly out of reach are left out at both ends.
      - alert: MerakiVPNPeerDown
        expr: |
          count without (network_id) (
            meraki_mx_vpn_peer_status == 0
            and on (org_id, network_id) meraki_device_status_info{status=~"online|alerting"}
          )
          unless on (org_id, peer_network_id) label_join(
            group by (org_id, network_id) (meraki_device_status_info{status=~"offline|dormant"})
            unless on (org_id, network_id) meraki_device_status_info{status=~"online|alerting"},
            "peer_network_id", "", "network_id"
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "VPN peer {{ $labels.peer_network_id }} is unreachable from {{ $value }} network(s)."
          network: >-
            {{ with printf "meraki_network_info{network_id=%q}" $labels.peer_network_id | query }}{{ . | first | label "network_name" }}{{ end }}

      # It fires on the first reading, and outlasts a sensor that the water has killed.
      - alert: MerakiWaterDetected
        expr: max_over_time(meraki_mt_water_detected[15m]) == 1
        labels: {severity: critical}
        annotations:
          summary: "Sensor {{ $labels.serial }} detects water."
          network: *network
          device: *device

      - alert: MerakiLicensesExpiring
        expr: sum without (license_type) (meraki_org_licenses_expiring) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} licence(s) of organization {{ $labels.org_id }} expire within the warning period."
