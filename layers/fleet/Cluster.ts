/** The engine: Effect's cluster, with its leases in the database and its traffic under TLS. */
import * as NodeSocket from "@effect/platform-node/NodeSocket"
import * as NodeSocketServer from "@effect/platform-node/NodeSocketServer"
import * as MessageStorage from "effect/cluster/MessageStorage"
import * as RunnerAddress from "effect/cluster/RunnerAddress"
import * as RunnerHealth from "effect/cluster/RunnerHealth"
import * as Runners from "effect/cluster/Runners"
import type { Sharding } from "effect/cluster/Sharding"
import * as ShardingConfig from "effect/cluster/ShardingConfig"
import * as SocketRunner from "effect/cluster/SocketRunner"
import * as SqlRunnerStorage from "effect/cluster/SqlRunnerStorage"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as RpcClient from "effect/rpc/RpcClient"
import * as RpcSerialization from "effect/rpc/RpcSerialization"
import { Socket } from "effect/socket/Socket"
import { SqlClient } from "effect/sql/SqlClient"
import { randomBytes } from "node:crypto"
import type { Config } from "../../schema/Config.ts"
import * as Postgres from "../store/postgres/Postgres.ts"
import { from, plainly, StoreError } from "../store/StoreError.ts"

/** Only a pre-shared key can complete this handshake, and a key that leaks later opens no recording. */
const tls = { ciphers: "ECDHE-PSK-CHACHA20-POLY1305", minVersion: "TLSv1.2", maxVersion: "TLSv1.2" } as const

/** The first node makes it. Whoever can read the database can join. */
const sharedKey: Effect.Effect<Buffer, StoreError, SqlClient> = SqlClient.use(
  (sql) =>
    sql<{ value: string }>`
    INSERT INTO shared_keys VALUES ('cluster', ${randomBytes(32).toString("hex")})
    ON CONFLICT (name) DO UPDATE SET value = shared_keys.value RETURNING value`
).pipe(
  Effect.map(([row]) => Buffer.from(row?.value ?? "", "hex")),
  plainly
)

const clientProtocol = (
  psk: Buffer
): Layer.Layer<Runners.RpcClientProtocol, never, RpcSerialization.RpcSerialization> =>
  Layer.effect(
    Runners.RpcClientProtocol,
    Effect.map(RpcSerialization.RpcSerialization, (serialization) => ({
      codecFor: serialization.codecFor,
      make: Effect.fnUntraced(function* ({ host, port }) {
        const pskCallback = (): { psk: Buffer; identity: string } => ({ psk, identity: "dipecs" })
        const socket = yield* NodeSocket.makeTls({
          ...tls,
          host,
          port,
          pskCallback,
          checkServerIdentity: () => undefined,
          openTimeout: 2000
        })
        return yield* RpcClient.makeProtocolSocket().pipe(
          Effect.provideService(Socket, socket),
          Effect.provideService(RpcSerialization.RpcSerialization, serialization)
        )
      }, Effect.orDie)
    }))
  )

export const layer = ({ cluster, database_url, max_devices }: Config): Layer.Layer<Sharding, StoreError, SqlClient> =>
  Effect.map(sharedKey, (psk) => {
    const [, host = "", port] = /^\[?(.+?)\]?:(\d+)$/.exec(cluster) ?? []
    const address = RunnerAddress.make(host, Number(port))
    const settings = ShardingConfig.layer({
      runnerAddress: Option.some(address),
      // A node that dies or freezes loses its devices after this long.
      shardLockExpiration: "10 seconds",
      shardLockRefreshInterval: "2 seconds",
      refreshAssignmentsInterval: "1 second",
      entityTerminationTimeout: "3 seconds",
      maxResidentEntities: max_devices,
      simulateRemoteSerialization: false
    })
    return SocketRunner.layer.pipe(
      Layer.provide([
        NodeSocketServer.layerTls({ ...tls, host, port: address.port, pskCallback: () => psk, handshakeTimeout: 5000 }),
        clientProtocol(psk),
        // A sender repeats an upload until it is acknowledged, so no message needs storing. The lease tells who is alive.
        MessageStorage.layerNoop,
        RunnerHealth.layerNoop,
        // Connections of their own, so that no commit keeps a lease from being renewed.
        Layer.provide(SqlRunnerStorage.layer, Layer.fresh(Postgres.client(database_url, 4)))
      ]),
      Layer.provide([settings, RpcSerialization.layerSchemaBinary({ maxFrameSize: 16 * 2 ** 20 })]),
      Layer.catch((error) =>
        Layer.effectContext<Sharding, StoreError, never>(
          Effect.fail(new StoreError({ message: `Cannot join the fleet as ${cluster}: ${from(error).message}` }))
        )
      )
    )
  }).pipe(Layer.unwrap)
