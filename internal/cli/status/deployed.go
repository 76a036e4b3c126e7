package status

import (
	"context"
	"fmt"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

// tableExport is the name under which each stack exports its table's.
var tableExport = regexp.MustCompile(`^meraki-collector:([^:]+):table$`)

// A Deployment is an organization's stack.
type Deployment struct{ StackID, Table string }

// Deployed returns the stack of each organization that has one in the account and region.
func Deployed(ctx context.Context, cfg aws.Config) (map[string]Deployment, error) {
	deployments := map[string]Deployment{}
	pages := cloudformation.NewListExportsPaginator(cloudformation.NewFromConfig(cfg), &cloudformation.ListExportsInput{})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("the stacks could not be listed (%w); check the AWS credentials, and that they allow cloudformation:ListExports", err)
		}
		for _, export := range page.Exports {
			if m := tableExport.FindStringSubmatch(aws.ToString(export.Name)); m != nil {
				deployments[m[1]] = Deployment{aws.ToString(export.ExportingStackId), aws.ToString(export.Value)}
			}
		}
	}
	return deployments, nil
}

// StackParameters returns the parameters that a stack is running with.
func StackParameters(ctx context.Context, cfg aws.Config, stackID string) (map[string]string, error) {
	out, err := cloudformation.NewFromConfig(cfg).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stackID})
	if err != nil {
		return nil, fmt.Errorf("the stack could not be read (%w); that needs cloudformation:DescribeStacks", err)
	}
	parameters := map[string]string{}
	for _, stack := range out.Stacks {
		for _, p := range stack.Parameters {
			parameters[aws.ToString(p.ParameterKey)] = aws.ToString(p.ParameterValue)
		}
	}
	return parameters, nil
}
