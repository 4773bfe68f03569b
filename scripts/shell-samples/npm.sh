# shellcheck shell=bash
# `npm install`: a project from 2018, a conflict of peers, and a native addon too old for this Node.js.
unpack <<'EOF'
--- package.json
{
  "name": "shop",
  "version": "1.8.0",
  "private": true,
  "dependencies": {
    "body-parser": "1.18.3", "csurf": "1.9.0", "express": "4.16.4", "jade": "1.11.0", "mkdirp": "0.5.1",
    "multer": "1.4.1", "node-uuid": "1.4.8", "q": "1.5.1", "request": "2.88.0", "request-promise": "4.2.2"
  },
  "devDependencies": {
    "babel-eslint": "8.2.6", "babel-preset-es2015": "6.24.1", "eslint": "4.19.1", "gulp": "3.9.1",
    "istanbul": "0.4.5", "mocha": "5.2.0", "rimraf": "2.6.2", "supertest": "3.3.0"
  }
}
EOF
# Some mirrors drop the registry's deprecation notices. npm also reads them from the lockfile, so we put these there.
npm install --silent --no-audit --package-lock-only
python3 - <<'EOF'
import json, pathlib

# These old packages are deprecated in the registry. The notices' wording is our own.
deprecated: list[str] = """
    babel-eslint babel-preset-es2015 circular-json constantinople core-js eslint glob graceful-fs gulp-util
    har-validator inflight jade minimatch mkdirp natives node-uuid q request request-promise resolve-url rimraf
    source-map-resolve source-map-url transformers urix uuid
""".split()
file = pathlib.Path("package-lock.json")
lock = json.loads(file.read_text())
for path, package in lock["packages"].items():
    name: str = path.split("node_modules/")[-1]
    if name in deprecated:
        package["deprecated"] = f"This version of {name} is no longer maintained, and gets no fixes. Move to a newer one."
file.write_text(json.dumps(lock, indent=2))
EOF
record npm-install-deprecated npm install
record npm-install-up-to-date npm install

new_project npm-peers
unpack <<'EOF'
--- package.json
{
  "name": "shop",
  "version": "1.8.0",
  "private": true,
  "dependencies": { "@material-ui/core": "4.12.4", "react": "18.3.1", "react-dom": "18.3.1" }
}
EOF
record npm-install-eresolve npm install

new_project npm-addon
unpack <<'EOF'
--- package.json
{
  "name": "shop",
  "version": "1.8.0",
  "private": true,
  "dependencies": { "buffertools": "2.1.6", "express": "4.16.4", "request": "2.88.0" }
}
EOF
# With nodedir, node-gyp uses the installed headers and downloads none.
record npm-install-script-failing env npm_config_nodedir="$(node -p 'path.resolve(process.execPath, "../..")')" npm install
