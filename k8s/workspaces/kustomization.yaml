# Add it to an overlay under `components`. It gives the nodes one volume for the teams' files.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - claim.yaml
patches:
  - path: mount.yaml
