package samconfig

import (
	"strings"
	"testing"

	"meraki-collector/internal/config"
)

// A new sink's settings reach Translate before the template has parameters for them.
func TestSettingsOfASinkThatTheTemplateLacks(t *testing.T) {
	translate := func(setting, value string) (Translation, error) {
		cfg := config.Default()
		cfg.Given[setting] = config.Given{Value: config.Secret(value)}
		return Translate(&cfg)
	}
	for setting, value := range map[string]string{"NEW__URL": "https://example.com/write?token=hunter2", "NEW__TLS_CA_SECRET": "/ca"} {
		_, err := translate(setting, value)
		if err == nil || !strings.Contains(err.Error(), setting) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want a refusal that names it", setting, err)
		}
	}

	translation, err := translate("NEW__URL", "https://example.com/write")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := translation.File([]Organization{{ID: "1"}}, Options{}); err == nil {
		t.Error("a file was written for a stack with none of the template's receivers")
	}
}
