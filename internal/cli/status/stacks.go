package status

import (
	"context"
	"fmt"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

// tableExport matches the export that holds the name of a stack's table, and captures the organization's id.
var tableExport = regexp.MustCompile(`^meraki-collector:([^:]+):table$`)

// listStacks returns the place of each organization that has a stack in the account and region.
func listStacks(ctx context.Context, cfg aws.Config) ([]Place, error) {
	var places []Place
	pages := cloudformation.NewListExportsPaginator(cloudformation.NewFromConfig(cfg), &cloudformation.ListExportsInput{})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("the stacks could not be listed (%w); "+
				"check the AWS credentials, and that they allow cloudformation:ListExports", err)
		}
		for _, export := range page.Exports {
			match := tableExport.FindStringSubmatch(aws.ToString(export.Name))
			if match == nil {
				continue
			}
			places = append(places, Place{
				OrgID:   match[1],
				Table:   aws.ToString(export.Value),
				StackID: aws.ToString(export.ExportingStackId),
			})
		}
	}
	return places, nil
}

// stackParameters returns the parameters that a stack is running with.
func stackParameters(ctx context.Context, cfg aws.Config, stackID string) (map[string]string, error) {
	out, err := cloudformation.NewFromConfig(cfg).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stackID})
	if err != nil {
		return nil, fmt.Errorf("the stack could not be read (%w); that needs cloudformation:DescribeStacks", err)
	}
	parameters := map[string]string{}
	for _, stack := range out.Stacks {
		for _, parameter := range stack.Parameters {
			parameters[aws.ToString(parameter.ParameterKey)] = aws.ToString(parameter.ParameterValue)
		}
	}
	return parameters, nil
}
