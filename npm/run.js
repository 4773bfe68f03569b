// Starts a native program from this platform's package, which npm has installed as an optional dependency.
import { spawn } from "node:child_process"
import { createRequire } from "node:module"

const platformPackage = `fnd-gen-${process.platform}-${process.arch}`

function fail(message) {
  console.error(`fnd-gen: ${message}`)
  process.exit(2)
}

function findProgram(program) {
  const require = createRequire(import.meta.url)
  if (!(platformPackage in require("./package.json").optionalDependencies)) {
    fail(`there are no prebuilt programs for ${process.platform} on ${process.arch}; build them with \`cargo install\``)
  }
  try {
    return require.resolve(`${platformPackage}/bin/${program}${process.platform === "win32" ? ".exe" : ""}`)
  } catch {
    fail(`the package ${platformPackage} is missing; install fnd-gen again, without \`--omit=optional\``)
  }
}

export function run(program) {
  const child = spawn(findProgram(program), process.argv.slice(2), { stdio: "inherit" })
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal))
  child.on("error", (error) => fail(`cannot start ${program}: ${error.message}`))
  child.on("exit", (status, signal) => {
    if (signal === null) process.exit(status)
    // The caller must see the same end as if it had started the program itself.
    process.removeAllListeners(signal)
    process.kill(process.pid, signal)
  })
}
