# An etl-js template that uses each mod. It needs the arguments site=URL and author=NAME.
variables:
  year: 2024
etl: [extract, load, report]

extract:
  interactives:
    ask:
      prompt: "Who is loading?"
      var: author
  files:
    work/rivers.csv:
      source: "{{site}}/{{vars.year}}/rivers.csv"
      mode: "600"

load:
  step1:
    mysqls:
      create:
        db_name: mill
        execute: |
          DROP TABLE IF EXISTS rivers;
          CREATE TABLE rivers (name VARCHAR(40), km INT);
    mysqlimports:
      work/rivers.csv:
        db_name: mill
        fields_terminated_by: ","
  step2:
    hpcc-sprays:
      "geo::rivers::{{year}}":
        format: csv
        destinationGroup: mythor
        allowoverwrite: true
        sourcePath: /drop/rivers.csv
        srccsvseparator: \,

report:
  mysqls:
    long:
      db_name: mill
      execute: SELECT name FROM rivers WHERE km > 5000
      output: work/long.tsv
    facts:
      db_name: mill
      skip_column_names: true
      execute: SELECT JSON_OBJECT('count', COUNT(*), 'km', MAX(km)) FROM rivers
      var: facts
  ecls:
    longest:
      cluster: thor
      format: csvh
      output: work/thor.csv
      content: |
        Rivers := DATASET('~geo::rivers::{{year}}', { STRING river, UNSIGNED km }, CSV);
        OUTPUT(TOPN(Rivers, 1, -km), { river });
  commands:
    parse:
      command: echo '{{facts}}'
      var: river
      result_as_json: true
    write:
      cwd: work
      command: 'echo "by {{author}}: {{river.count}} rivers, the longest {{river.km}} km" > report.txt'
    never:
      test: [-f work/missing]
      command: touch work/skipped
    optional:
      command: exit 1
      ignore_errors: true
