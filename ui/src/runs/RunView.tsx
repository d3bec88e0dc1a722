export function RunView({ id }: { id: string }) {
  return <>{id}</>;
}
