# A Fusion pipeline that uses each processor but the Scala one.
# It needs the arguments home=FOLDER, database=JDBC_URL and brokers=HOST:PORT.
start:
  __class: spark.Start
  spark.sql.shuffle.partitions: 2
  hadoop.io.file.buffer.size: 65536
ui&: spark.Jetty

customers:
  __class: spark.reader.CsvReader
  path: ${home}/in/$(DateTime yyyy-MM;-1M)
  delimiter: ;
  fields: id, name
  cache: true
toParquet:
  __class: spark.writer.ParquetWriter
  path: ${home}/parquet
  verifyCounts: true
toOrc:
  __class: spark.writer.OrcWriter
  table: customers
  path: ${home}/orc
  filePrefix: toorc-
  coalesce: 1
  onSuccess:
    - __class: ext.JdbcExec
      url: ${database}
      sql: create table loads as select ${rowCount} as n
toAvro:
  __class: spark.writer.AvroWriter
  sql: select id from customers
  path: ${home}/avro

fromAvro:
  __class: spark.reader.AvroReader
  path: ${home}/avro
toKafka:
  __class: spark.writer.KafkaWriter
  table: fromAvro
  topic: ${topic:-customers}
  keyColumn: id
  kafka.bootstrap.servers: ${brokers}

archive:
  __class: spark.HadoopCopy
  __deps: toOrc
  source: ${home}/orc
  target: ${home}/archive
  pattern: .*orc
  digest: MD5

fromOrc:
  __class: spark.reader.OrcReader
  path: ${home}/archive
fromParquet:
  __class: spark.reader.ParquetReader
  path: ${home}/parquet
fromKafka:
  __class: spark.reader.KafkaReader
  topic: ${topic:-customers}
  kafka.bootstrap.servers: ${brokers}
  schema: '{"type": "record", "name": "Id", "fields": [{"name": "id", "type": ["null", "string"]}]}'
colours:
  __class: spark.reader.FixedLengthReader
  path: ${home}/fixed
  fields: id:0,colour:2
towns:
  __class: spark.reader.CobolReader
  path: ${home}/cobol
  copybook: ${home}/towns.cpy
  bookname: TW-
  binaryformat: 1
  recordformat: FB
notes:
  __class: spark.reader.ExcelReader
  path: ${home}/excel
  header: true
stock:
  __class: spark.reader.JdbcReader
  url: ${database}
  table: (select id, stock from stock) s
  where: stock > ${least:-0}
  partitionColumn: id
  numPartitions: 2
joined:
  __class: spark.SQL
  sql: |
    select id, fromOrc.name, colour, town, notes.name note, stock, (select count(*) from fromKafka) sent
    from fromOrc join fromParquet using (id) join colours using (id) join towns using (id)
      join notes using (id) join stock using (id)
report:
  __class: spark.writer.CsvWriter
  path: ${home}/report
  delimiter: "|"
