package config

import "testing"

func TestVariablesOfAKubernetesServiceAreNotSettings(t *testing.T) {
	var environ []string
	for _, service := range []string{prefix, prefix + "METRICS_"} {
		for _, variable := range []string{
			"SERVICE_HOST=10.0.0.1", "SERVICE_PORT=9099", "SERVICE_PORT_HTTP_METRICS=9099", "PORT=tcp://10.0.0.1:9099",
			"PORT_9099_TCP=tcp://10.0.0.1:9099", "PORT_9099_TCP_ADDR=10.0.0.1", "PORT_9099_TCP_PORT=9099", "PORT_9099_TCP_PROTO=tcp",
		} {
			environ = append(environ, service+variable)
		}
	}
	if _, notices, err := Load(environ, "", Known{}); err != nil || len(notices) > 0 {
		t.Errorf("got %v, and the notices %q", err, notices)
	}
	for _, mistake := range []string{"PORT=9099", "SERVER_PORT=9099"} {
		if _, _, err := Load([]string{prefix + mistake}, "", Known{}); err == nil {
			t.Errorf("%s was taken in silence", mistake)
		}
	}
}
