"""Publishing packages, images and releases, which can rarely be taken back."""

from agaa_tui.policy.guard.patterns import hold

_PUBLISHES = {
    "npm pnpm yarn bun": """publish|unpublish|deprecate, npm publish, workspace * publish,
        workspace * npm publish, workspaces foreach ... publish,
        dist-tag|owner add|rm|remove, access set|grant|revoke|public""",
    "lerna changeset changesets jsr deno vsce ovsx rush": "publish|unpublish",
    "poetry uv flit hatch pdm rye maturin expo": "publish",
    "semantic-release release-it np gh-pages surge": "!--version",
    "nx": "release",
    "cargo": "publish !-n, yank, owner --add|--remove, release -x|--execute",
    "twine anaconda conan": "upload",
    "setup.py": "... upload|register",
    "gem": "push|yank",
    "rake": "release",
    "dotnet": "nuget push|delete",
    "nuget choco": "push|delete",
    "publish-module publish-script publish-psresource": "",
    "mvn mvnw": "... deploy|deploy:*|release:perform",
    "gradle gradlew": "... publish*|*:publish*|uploadarchives !*mavenlocal",
    "sbt": "... publish|publishsigned",
    "dart flutter": "pub publish !-n",
    "mix": "hex.publish|hex.retire",
    "pod": "trunk push|delete, repo push",
    "cabal stack luarocks snapcraft": "upload",
    "goreleaser": "release !--snapshot",
    "eas": "submit|update",
    "fastlane": "... deliver|pilot|supply|release|upload_to_*",
    "mkdocs": "gh-deploy",
    "huggingface-cli hf": "upload",
}

INSPECTORS = hold("publish", "changes what other people get, and may be impossible to take back", _PUBLISHES)
