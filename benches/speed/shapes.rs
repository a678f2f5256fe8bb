//! Templates that grow in one direction each.

/// A cluster that every shape adds to. It ends within `Resources`.
const CLUSTER: &str = "\
Resources:
  Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/8}}
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Version: '1.32'
      RoleArn: !ImportValue cluster-role
      AccessConfig: {AuthenticationMode: API}
      ResourcesVpcConfig: {SubnetIds: !Split [',', !ImportValue subnets]}
";

const NODE_ROLE: &str = "  Role#:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: ec2.amazonaws.com}}
      ManagedPolicyArns:
        - arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy
        - arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy
        - arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly
";

/// `pattern` so many times, with each `#` a count from 0. A `#!` stays.
fn repeat(count: usize, pattern: &str) -> String {
    let numbered = |index: usize| {
        let parts = pattern.split("#!").map(|part| part.replace('#', &index.to_string()));
        parts.collect::<Vec<_>>().join("#!")
    };
    (0..count).map(numbered).collect()
}

/// It ends within `Properties`.
fn node_group(name: &str) -> String {
    format!(
        "  {name}:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: !Ref Cluster
      NodeRole: !ImportValue node-role
      Subnets: [!ImportValue subnet]
"
    )
}

pub fn node_groups(count: usize) -> String {
    let rest = "  Subnet#:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, CidrBlock: !Select [#, !Cidr [10.0.0.0/8, 999, 8]]}
  Routes#: {Type: AWS::EC2::RouteTable, Properties: {VpcId: !Ref Vpc}}
  Route#:
    Type: AWS::EC2::Route
    Properties: {RouteTableId: !Ref Routes#, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: nat-1}
  Association#:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref Subnet#, RouteTableId: !Ref Routes#}
  Launch#:
    Type: AWS::EC2::LaunchTemplate
    Properties: {LaunchTemplateData: {MetadataOptions: {HttpTokens: required}}}
  Nodes#:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: !Ref Cluster
      NodegroupName: nodes-#
      NodeRole: !GetAtt Role#.Arn
      Subnets: [!Ref Subnet#]
      AmiType: AL2023_x86_64_STANDARD
      InstanceTypes: [m6i.large]
      LaunchTemplate: {Id: !Ref Launch#, Version: !GetAtt Launch#.LatestVersionNumber}
";
    CLUSTER.to_owned() + &repeat(count, &(NODE_ROLE.to_owned() + rest))
}

fn self_managed_group(script: &str) -> String {
    let group = "  Profile#: {Type: AWS::IAM::InstanceProfile, Properties: {Roles: [!Ref Role#]}}
  Group#:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      MinSize: 1
      MaxSize: 3
      LaunchTemplate: {LaunchTemplateId: !Ref Launch#, Version: !GetAtt Launch#.LatestVersionNumber}
      Tags:
        - {Key: !Sub 'kubernetes.io/cluster/${Cluster}', Value: owned, PropagateAtLaunch: true}
  Launch#:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: '{{resolve:ssm:/aws/service/eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id}}'
        IamInstanceProfile: {Arn: !GetAtt Profile#.Arn}
        UserData:
          Fn::Base64: !Sub |
            #!/bin/bash
";
    let script = format!(
        "{script}/etc/eks/bootstrap.sh ${{Cluster}} --kubelet-extra-args '--node-labels=pool=p#'"
    );
    let lines = script.lines().map(|line| format!("            {line}\n"));
    [NODE_ROLE, group].concat() + &lines.collect::<String>()
}

pub fn self_managed_groups(count: usize) -> String {
    CLUSTER.to_owned() + &repeat(count, &self_managed_group("set -o xtrace\n"))
}

/// With launch configurations, security groups and access entries.
pub fn older_groups(count: usize) -> String {
    let rest = "  Entry#:
    Type: AWS::EKS::AccessEntry
    Properties: {ClusterName: !Ref Cluster, PrincipalArn: !GetAtt Role#.Arn, Type: EC2_LINUX}
  Firewall#: {Type: AWS::EC2::SecurityGroup, Properties: {VpcId: !Ref Vpc, GroupDescription: nodes}}
  FromCluster#:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: !Ref Firewall#
      SourceSecurityGroupId: !GetAtt Cluster.ClusterSecurityGroupId
      IpProtocol: '-1'
  Profile#: {Type: AWS::IAM::InstanceProfile, Properties: {Roles: [!Ref Role#]}}
  Group#:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties: {MinSize: 1, MaxSize: 3, LaunchConfigurationName: !Ref Launch#}
  Launch#:
    Type: AWS::AutoScaling::LaunchConfiguration
    Properties:
      ImageId: '{{resolve:ssm:/aws/service/eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id}}'
      InstanceType: m6i.large
      IamInstanceProfile: !Ref Profile#
      SecurityGroups: [!Ref Firewall#]
      UserData:
        Fn::Base64: !Sub |
          #!/bin/bash
          /etc/eks/bootstrap.sh ${Cluster}
";
    CLUSTER.to_owned() + &repeat(count, &(NODE_ROLE.to_owned() + rest))
}

pub fn user_data(lines: usize) -> String {
    let five_lines = "DIR#=/opt/tool-#
mkdir -p \"$DIR#\" && cd \"$DIR#\"
if [ -f /etc/flag-# ]; then
  echo \"${AWS::Region}\" > \"$DIR#/region\"
fi
";
    CLUSTER.to_owned() + &repeat(1, &self_managed_group(&repeat(lines / 5, five_lines)))
}

fn switches(count: usize) -> String {
    let switch = "  Use#: {Type: String, Default: 'no', AllowedValues: ['yes', 'no']}\n";
    format!("Parameters:\n{}Conditions:\n", repeat(count, switch))
}

pub fn separate_conditions(count: usize) -> String {
    let group = node_group("Nodes#") + "      CapacityType: !If [Has#, SPOT, ON_DEMAND]\n";
    let conditions = repeat(count, "  Has#: !Equals [!Ref Use#, 'yes']\n");
    switches(count) + &conditions + CLUSTER + &repeat(count, &group)
}

/// Each rests on a parameter and on the two before it. Five node groups hang on the last ones.
pub fn interlocking_conditions(count: usize) -> String {
    let condition = |at: usize| match at {
        0 | 1 => format!("  Has{at}: !Equals [!Ref Use{at}, 'yes']\n"),
        _ => format!(
            "  Has{at}: !Or [!And [!Equals [!Ref Use{at}, 'yes'], !Condition Has{}], !Not [!Condition Has{}]]\n",
            at - 1,
            at - 2
        ),
    };
    let group = |at: usize| {
        let kind = format!("!If [Has{}, AL2023_x86_64_STANDARD, BOTTLEROCKET_x86_64]", at - 1);
        node_group(&format!("Nodes{at}"))
            + &format!("      AmiType: {kind}\n    Condition: Has{at}\n")
    };
    let conditions: String = (0..count).map(condition).collect();
    switches(count) + &conditions + CLUSTER + &(count - 5..count).map(group).collect::<String>()
}

/// One finding with a fix in each node group.
pub fn findings(count: usize) -> String {
    let fault = "      AmiType: AL2023_x86_64_STANDARD\n      InstanceTypes: [m7g.large]\n";
    CLUSTER.to_owned() + &repeat(count, &(node_group("Nodes#") + fault))
}

pub fn findings_in_one_line(count: usize) -> String {
    let group = r#""Nodes#":{"Type":"AWS::EKS::Nodegroup","Properties":{"ClusterName":"main","NodeRole":{"Fn::ImportValue":"role"},"Subnets":["subnet-1"],"AmiType":"AL2023_x86_64_STANDARD","InstanceTypes":["m7g.large"]}},"#;
    format!(r#"{{"Resources":{{{}}}}}"#, repeat(count, group).trim_end_matches(','))
}

/// The name and text of a file that is no template: a manifest, a package list or source code.
pub fn other_file(index: usize) -> (String, String) {
    let (extension, text) = match index % 4 {
        0 => ("yaml", repeat(15, "---\nkind: ConfigMap\nmetadata:\n  name: app-#\ndata: {a: b}\n")),
        1 => ("json", format!("{{{}\"\": 0}}", repeat(60, "\n  \"package-#\": \"^1.#.0\","))),
        _ => ("ts", repeat(40, "export const value# = #;\n")),
    };
    (format!("file-{index}.{extension}"), text)
}
