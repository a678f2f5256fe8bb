/// Something that EKS needs a role to be allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permission {
    /// The AWS managed policy that is meant for it.
    pub policy: &'static str,
    /// Other AWS managed policies that grant it.
    alternatives: &'static [&'static str],
    /// A custom policy that allows any of these is taken to grant it.
    pub(super) actions: &'static [&'static str],
}

/// How the names begin of AWS managed policies that grant no [`Permission`] unless it lists them.
const NARROW_POLICIES: [&str; 16] = [
    "AWSAppMesh",
    "AWSXRay",
    "AWSXray",
    "AmazonDynamoDB",
    "AmazonEBSCSI",
    "AmazonEC2ContainerRegistry",
    "AmazonEC2RoleforSSM",
    "AmazonEFSCSI",
    "AmazonEKS",
    "AmazonElasticContainerRegistryPublic",
    "AmazonPrometheus",
    "AmazonRoute53",
    "AmazonS3",
    "AmazonSQS",
    "AmazonSSM",
    "CloudWatch",
];

/// The same for those that may grant much, but nothing of ECR.
const POLICIES_WITHOUT_ECR: [&str; 12] = [
    "AWSCertificateManager",
    "AmazonEC2FullAccess",
    "AmazonEC2ReadOnly",
    "AmazonElasticFileSystem",
    "AmazonKinesis",
    "AmazonRDS",
    "AmazonSES",
    "AmazonSNS",
    "AmazonVPC",
    "AutoScaling",
    "ElasticLoadBalancing",
    "SecretsManager",
];

const PULL_POLICY: &str = "AmazonEC2ContainerRegistryPullOnly";
const FARGATE_POLICY: &str = "AmazonEKSFargatePodExecutionRolePolicy";
const PULLING_POLICIES: &[&str] = &[
    PULL_POLICY,
    FARGATE_POLICY,
    "AmazonEC2ContainerRegistryReadOnly",
    "AmazonEC2ContainerRegistryPowerUser",
    "AmazonEC2ContainerRegistryFullAccess",
];

impl Permission {
    pub const RUN_CLUSTER: Self = Self::new("AmazonEKSClusterPolicy", &["ec2:DescribeInstances"])
        .or(&["AmazonEKSLocalOutpostClusterPolicy"]);
    pub const RUN_NODE: Self =
        Self::new("AmazonEKSWorkerNodePolicy", &["ec2:DescribeInstances", "eks:DescribeCluster"]);
    pub const PULL_IMAGES: Self =
        Self::new(PULL_POLICY, &["ecr:BatchGetImage"]).or(PULLING_POLICIES);
    pub const ASSIGN_ADDRESSES: Self = Self::new(
        "AmazonEKS_CNI_Policy",
        &["ec2:AssignPrivateIpAddresses", "ec2:AssignIpv6Addresses"],
    );
    pub const RUN_FARGATE_PODS: Self = Self { policy: FARGATE_POLICY, ..Self::PULL_IMAGES };
    pub const RUN_AUTO_NODE: Self =
        Self::new("AmazonEKSWorkerNodeMinimalPolicy", &["eks-auth:AssumeRoleForPodIdentity"])
            .or(&["AmazonEKSWorkerNodePolicy"]);
    pub const RUN_AUTO_MODE: [Self; 4] = [
        Self::new("AmazonEKSComputePolicy", &["ec2:CreateFleet", "ec2:RunInstances"]),
        Self::new("AmazonEKSBlockStoragePolicy", &["ec2:CreateVolume"]),
        Self::new("AmazonEKSLoadBalancingPolicy", &["elasticloadbalancing:CreateLoadBalancer"]),
        Self::new("AmazonEKSNetworkingPolicy", &["ec2:CreateNetworkInterface"]),
    ];

    const fn new(policy: &'static str, actions: &'static [&'static str]) -> Self {
        Self { policy, alternatives: &[], actions }
    }

    const fn or(self, alternatives: &'static [&'static str]) -> Self {
        Self { alternatives, ..self }
    }

    /// Whether the AWS managed policy of this name grants it, or is not known well enough to tell.
    pub(super) fn may_come_with(self, name: &str) -> bool {
        let is_among = |stems: &[&str]| stems.iter().any(|stem| name.starts_with(stem));
        let is_of_ecr = self.actions == Self::PULL_IMAGES.actions;
        // Later revisions of a policy get a suffix, such as `V2`.
        name.starts_with(self.policy)
            || self.alternatives.contains(&name)
            || !(is_among(&NARROW_POLICIES) || is_of_ecr && is_among(&POLICIES_WITHOUT_ECR))
    }
}
