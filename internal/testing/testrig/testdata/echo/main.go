// Echo is a Lambda function for the rig's own tests.
package main

import (
	"errors"
	"os"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
)

func main() {
	calls := 0
	lambda.Start(func(event struct{ Do string }) (map[string]any, error) {
		calls++
		switch event.Do {
		case "fail":
			return nil, errors.New("asked to fail")
		case "hang":
			time.Sleep(time.Minute)
		}
		return map[string]any{"calls": calls, "env": os.Getenv("GIVEN") + os.Getenv("INHERITED")}, nil
	})
}
