name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - run: npm run executable
      - name: Run it without root, Node or libatomic, on glibc 2.28
        run: |
          docker run --rm --network none --user 1000 --workdir /tmp --volume "$PWD/release:/release:ro" debian:10-slim sh -ec '
            if /sbin/ldconfig -p | grep libatomic; then exit 1; fi
            tar -xzf /release/*.tar.gz --strip-components 1
            ./slurmsim why cfca/example-1 3
            ./slurmsim sweep cfca/example-1 --vary config.PriorityWeightAge=0,1 --threads 2'
      - uses: actions/upload-artifact@v4
        with:
          name: executable
          path: release/*.tar.gz
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: executable
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
